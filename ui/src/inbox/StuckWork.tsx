import { useState } from 'react'
import { Button, RowButton } from '../components/Button'
import { ConfirmDialog } from '../components/Dialog'
import { ErrorText } from '../components/feedback'
import { Person } from '../components/marks'
import { Section } from '../components/Section'
import { TicketLine } from '../components/TicketLine'
import { WorkChips } from '../components/work-chips'
import {
  changeOf,
  columnLabel,
  isOpen,
  readyStatus,
  reopenedStatus,
  type Stuck,
  type Ticket,
} from '../data/model'
import { Query } from '../data/query'
import { useInfo, useRuntime } from '../data/runtime'
import type { TicketFields } from '../data/writes'
import { useStore } from '../lib/store'
import { counted, randomId } from '../lib/text'
import type { SectionProps } from './sections'

const CAUSES: Record<Stuck['reason'], string> = {
  draft: 'It is still a draft.',
  paused: 'It is paused.',
  canceled: 'It was canceled, and still blocks.',
  assigned_to_person: 'It is assigned to you.',
  assigned: 'Its assignee is not at work, and no other agent takes it.',
  lapsed: 'Its claim lapsed three times, so agents leave it. A comment, best with a hint, puts it back.',
}

interface StuckLineProps {
  stuck: Stuck
  act(write: () => Promise<unknown>): void
  onUnblock(ticket: Ticket): void
}

function StuckLine({ stuck: { id, key, title, reason, waiting, assignee }, act, onUnblock }: StuckLineProps) {
  const { api, live } = useRuntime()
  const info = useInfo()
  // A remedy needs the ticket's state, which the list of stuck work lacks.
  const [query] = useState(() => {
    const load = () =>
      api.read('ticket::get', { id, include_activity: reason === 'canceled', last_comments: 1 })
    return new Query(
      live,
      load,
      (event) =>
        event.ticket.id === id || !!changeOf(event, 'blocked_by') || !!event.ticket.blockers?.includes(key),
    )
  })
  const { data: ticket, error } = useStore(query)
  const status = readyStatus(info)
  const ready = columnLabel(info, status)
  const reopened = reopenedStatus(info, ticket?.activity ?? [])

  const remedy = (name: string, effect: string, onClick: () => void) => (
    <RowButton key={name} aria-label={`${name}: ${key}`} title={effect} disabled={!ticket} onClick={onClick}>
      {name}
    </RowButton>
  )
  const update = (fields: TicketFields) => () =>
    act(() => api.update(id, { ...fields, if_unchanged_since: ticket?.updated_at }))
  const remedies = {
    draft: [remedy(`Move to ${ready}`, 'Agents can then take it', update({ status }))],
    paused: [remedy('Unpause', 'Agents can then take it and its children', update({ paused: false }))],
    canceled: [
      remedy('Reopen', `Move it to ${columnLabel(info, reopened)}`, update({ status: reopened })),
      remedy(
        'Go on without it',
        'Remove it from the blockers of what waits',
        () => ticket && onUnblock(ticket),
      ),
    ],
    assigned_to_person: [
      remedy('Mark done', 'You have finished it', update({ status: info?.done_status })),
      remedy('Hand to agents', `Unassign it and move it to ${ready}`, update({ status, assignee: '' })),
    ],
    assigned: [
      remedy('Unassign', `Any agent can then take it from ${ready}`, update({ status, assignee: '' })),
    ],
    lapsed: [remedy('Try again', 'Post the comment “Try again.”', update({ comment: 'Try again.' }))],
  }
  const below = (
    <>
      <p>
        {waiting > 0 && (
          <b>
            {counted(waiting, 'ticket')} {waiting === 1 ? 'waits' : 'wait'} on it.{' '}
          </b>
        )}
        {CAUSES[reason]}
      </p>
      <ErrorText>{error}</ErrorText>
    </>
  )
  return (
    <TicketLine row={{ id, key, title, status: ticket?.status ?? '' }} below={below}>
      <WorkChips work={ticket?.work} />
      {assignee && <Person name={assignee} />}
      <span className="kb-actions kb-verdict">{remedies[reason]}</span>
    </TicketLine>
  )
}

/** The tickets at the root of the waiting that no agent will take, each with its remedy. */
export function StuckWork({
  inbox: { stuck, stuck_total: total },
  action: { run, reload },
  more,
}: SectionProps) {
  const { api } = useRuntime()
  const info = useInfo()
  const [blocker, setBlocker] = useState<Ticket>()
  const freed = (blocker?.blocks ?? []).filter((row) => isOpen(info, row))
  const unblock = async (blockerId: string) => {
    const calls = freed.map(({ id }) => ({
      function: 'ticket::update',
      args: { id, remove_blocked_by: [blockerId] },
    }))
    await api.batch({ calls, idempotency_key: randomId() })
    await reload()
  }
  return (
    <>
      {total > 0 && (
        <Section title="Stuck" count={total}>
          <ul className="kb-lines">
            {stuck.map((row) => (
              <StuckLine
                key={row.id + row.reason}
                stuck={row}
                act={(write) => run(row, 'changed', write)}
                onUnblock={setBlocker}
              />
            ))}
          </ul>
          {stuck.length < total && <Button onClick={more}>Show more</Button>}
        </Section>
      )}
      {blocker && (
        <ConfirmDialog
          title={`Go on without ${blocker.key}?`}
          action="Remove the blocker"
          onConfirm={() => unblock(blocker.id)}
          onClose={() => setBlocker(undefined)}
        >
          “{blocker.title}” no longer blocks {freed.map(({ key }) => key).join(', ')}.
        </ConfirmDialog>
      )}
    </>
  )
}
