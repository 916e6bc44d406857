import { X } from 'lucide-react'
import { IconButton, RowButton } from '../components/Button'
import { Banner } from '../components/feedback'
import { LinkedText } from '../components/Prose'
import { useFailure } from '../data/action'
import { explainFor, sentence } from '../data/failures'
import { isOpen, type Row } from '../data/model'
import { useInfo, useRuntime } from '../data/runtime'
import { useStore } from '../lib/store'
import { storedValue } from '../lib/stored'
import type { TicketProps } from './ticket-query'

type Warned = Pick<Row, 'id' | 'key'>

interface Warning {
  about: Warned & { deleted: boolean }
  text: string
  /** The key of the ticket that it may be a duplicate of. */
  other?: string
}

const warningsOn = (ticketId: string) => storedValue<Warning[]>(`kanban:warnings:${ticketId}`, [], 'tab')

/** Keeps a reply's warnings for the screen of `ticketId`: that of the reply's ticket, or of its parent. */
export function noteWarnings(
  ticketId: string,
  reply: Warned &
    Pick<Row, 'deleted_at'> & { warnings?: string[]; similar?: { key: string; warning: string }[] },
): void {
  const { id, key, deleted_at, warnings = [], similar = [] } = reply
  const about = { id, key, deleted: !!deleted_at }
  const fresh = warnings.map((text) => ({
    about,
    text,
    other: similar.find(({ warning }) => warning === text)?.key,
  }))
  warningsOn(ticketId).update((kept) => [...kept.filter(({ about }) => about.id !== id), ...fresh])
}

/** What the worker had to say about a ticket that was just made or deleted. */
export function Warnings({ ticket, query }: TicketProps) {
  const { api } = useRuntime()
  const info = useInfo()
  const store = warningsOn(ticket.id)
  const { error, fail, clear } = useFailure()
  const dismiss = (warning: Warning) => {
    clear()
    store.update((kept) => kept.filter((other) => other !== warning))
  }
  const cancel = ({ id, key, updated_at }: Warned & Pick<Row, 'updated_at'>, original: string) =>
    query
      .after(api.update(id, { duplicate_of: original, if_unchanged_since: updated_at }))
      .catch((failure) => fail(explainFor(key, 'canceled', failure)))

  return useStore(store).map((warning) => {
    const { about, text, other } = warning
    const subject = [ticket, ...ticket.children].find(({ id }) => id === about.id)
    if (!subject || !(about.deleted ? subject.deleted_at : isOpen(info, subject))) return null
    // A warning that names no other ticket is advice for agents.
    if (!other && !about.deleted) return null
    const actions = (
      <span className="kb-actions">
        {other && !about.deleted && info?.canceled_status && (
          <RowButton onClick={() => cancel(subject, other)}>Cancel {about.key} as a duplicate</RowButton>
        )}
        <IconButton icon={X} label="Dismiss" onClick={() => dismiss(warning)} />
      </span>
    )
    return (
      <Banner key={about.id + text} tone="warn" actions={actions}>
        <LinkedText>{sentence(text)}</LinkedText> {error}
      </Banner>
    )
  })
}
