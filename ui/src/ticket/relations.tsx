import { X } from 'lucide-react'
import { IconButton } from '../components/Button'
import { HoldChips } from '../components/Chips'
import { ErrorText } from '../components/feedback'
import { Person } from '../components/marks'
import { Section } from '../components/Section'
import { TicketLine } from '../components/TicketLine'
import { useAction } from '../lib/hooks'
import { TicketPicker } from './TicketPicker'
import type { TicketProps } from './ticket-query'

export function Blockers({ ticket, query }: TicketProps) {
  const { error, run } = useAction()
  const rewrite = (edit: (ids: string[]) => string[]) =>
    query.replace(({ blocked_by = [] }) => ({ blocked_by: edit(blocked_by) }))
  return (
    <Section title="Blocked by" count={ticket.blockers && `${ticket.blockers.length} open`}>
      <ul className="kb-lines">
        {ticket.blocked_by_tickets?.map((blocker) => (
          <TicketLine key={blocker.id} row={blocker}>
            <IconButton
              icon={X}
              label={`Remove the blocker ${blocker.key}`}
              onClick={() => run(() => rewrite((ids) => ids.filter((id) => id !== blocker.id)))}
            />
          </TicketLine>
        ))}
      </ul>
      <ErrorText>{error}</ErrorText>
      <TicketPicker
        label="Add a blocker"
        except={[ticket.id, ...(ticket.blocked_by ?? [])]}
        onPick={(id) => rewrite((ids) => [...ids, id])}
      />
    </Section>
  )
}

export function Children({ ticket: { progress, children } }: TicketProps) {
  if (!progress) return null
  return (
    <Section title="Children" count={`${progress.done}/${progress.total}`}>
      <ul className="kb-lines">
        {children.map((child) => (
          <TicketLine key={child.id} row={child}>
            <HoldChips row={child} />
            {child.assignee && <Person name={child.assignee} />}
          </TicketLine>
        ))}
      </ul>
      {children.length < progress.total && (
        <p className="kb-faint">And {progress.total - children.length} more.</p>
      )}
    </Section>
  )
}
