import { X } from 'lucide-react'
import { RowIconButton } from '../components/Button'
import { Chip } from '../components/Chip'
import { HoldChips } from '../components/Chips'
import { ErrorText } from '../components/feedback'
import { Person } from '../components/marks'
import { Outcome } from '../components/Outcome'
import { Section } from '../components/Section'
import { TicketLine } from '../components/TicketLine'
import { useRuntime } from '../data/runtime'
import { costText } from '../work/cost'
import { AddField } from './AddField'
import { usePending } from './pending'
import { TicketPicker } from './TicketPicker'
import type { TicketProps } from './ticket-query'
import { noteWarnings } from './Warnings'

export function Blockers({ ticket, query }: TicketProps) {
  const { error, save } = usePending(ticket.updated_at)
  return (
    <Section title="Blocked by" count={ticket.blockers && `${ticket.blockers.length} open`}>
      <ul className="kb-lines">
        {ticket.blocked_by_tickets?.map((blocker) => (
          <TicketLine
            key={blocker.id}
            row={blocker}
            deleted={blocker.deleted}
            below={<Outcome row={blocker} />}
          >
            {blocker.canceled && !blocker.deleted && <Chip tone="warn">Canceled, and still blocks</Chip>}
            {blocker.deleted && <Chip>Deleted</Chip>}
            {blocker.inherited ? (
              <Chip>Through {ticket.parent_key}</Chip>
            ) : (
              <RowIconButton
                icon={X}
                label={`Remove the blocker ${blocker.key}`}
                onClick={() => save(query.update({ remove_blocked_by: [blocker.id] }))}
              />
            )}
          </TicketLine>
        ))}
      </ul>
      <ErrorText>{error}</ErrorText>
      <TicketPicker
        label="Add a blocker"
        except={[ticket.id, ...(ticket.blocked_by ?? [])]}
        onPick={(id) => query.update({ add_blocked_by: [id] })}
      />
    </Section>
  )
}

export function Blocks({ ticket: { blocks = [], deleted_at } }: TicketProps) {
  if (blocks.length === 0 || deleted_at) return null
  return (
    <Section title="Blocks" count={blocks.length}>
      <ul className="kb-lines">
        {blocks.map((row) => (
          <TicketLine key={row.id} row={row} />
        ))}
      </ul>
    </Section>
  )
}

export function Children({ ticket, query }: TicketProps) {
  const { api } = useRuntime()
  const { id, parent_id, progress, children, childCount, children_cost } = ticket
  // Tickets nest one level deep.
  if (parent_id && !progress) return null
  const unlisted = childCount - children.length
  return (
    <Section title="Children" count={progress && `${progress.done}/${progress.total}`}>
      <ul className="kb-lines">
        {children.map((child) => (
          <TicketLine key={child.id} row={child}>
            <HoldChips row={child} />
            {child.assignee && <Person name={child.assignee} />}
          </TicketLine>
        ))}
      </ul>
      {unlisted > 0 && <p className="kb-faint">And {unlisted} more.</p>}
      {children_cost && <p className="kb-faint">Together they have cost {costText(children_cost)}.</p>}
      <AddField
        label="Add a child"
        draftKey={`${id}:child`}
        onAdd={(title, key) =>
          query.after(
            api
              .create({ title, parent_id: id, inherit_priority: true, idempotency_key: key })
              .then((child) => noteWarnings(id, child)),
          )
        }
      />
    </Section>
  )
}
