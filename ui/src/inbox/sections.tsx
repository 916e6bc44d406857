import type { ReactNode } from 'react'
import { UnsentAnswers } from '../components/answer-drafts'
import { Button, RowButton } from '../components/Button'
import { Chips } from '../components/Chips'
import { DecisionCard } from '../components/DecisionCard'
import { Person } from '../components/marks'
import { Outcome } from '../components/Outcome'
import { TicketLink, TicketName } from '../components/Prose'
import { Section } from '../components/Section'
import { TicketLine } from '../components/TicketLine'
import { Time } from '../components/Time'
import { StateChip, WorkChips } from '../components/work-chips'
import type { RowAction } from '../data/action'
import type { Row, TicketList } from '../data/model'
import { useRuntime } from '../data/runtime'
import { childrenText, ProposalVerdicts } from '../review/Proposal'
import { useReviewAll } from '../review/ReviewAll'
import { useVerdicts } from '../review/verdicts'
import { Fitness } from '../work/Fitness'
import { Footings } from '../work/Footings'
import type { Inbox } from './inbox'

export interface SectionProps {
  inbox: Inbox
  action: RowAction
  more(): void
}

interface TicketsProps {
  title: string
  list: TicketList
  more(): void
  details(row: Row): ReactNode
  below?(row: Row): ReactNode
  action?: ReactNode
}

export function Tickets({ title, list: { tickets, total }, more, details, below, action }: TicketsProps) {
  if (total === 0) return null
  return (
    <Section title={title} count={total} action={action}>
      <ul className="kb-lines">
        {tickets.map((row) => (
          <TicketLine key={row.id} row={row} below={below?.(row)}>
            {details(row)}
          </TicketLine>
        ))}
      </ul>
      {tickets.length < total && <Button onClick={more}>Show more</Button>}
    </Section>
  )
}

export function Questions({ inbox, action, more }: SectionProps) {
  const { decisions, total } = inbox.questions
  const complete = decisions.length === total
  return (
    <>
      {complete && <UnsentAnswers open={decisions} />}
      {total > 0 && (
        <Section title="Decisions" count={total}>
          {decisions.map((decision) => {
            const { id, ticket_id, ticket_key: key, ticket_title } = decision
            const heading = <TicketName to={{ id: ticket_id, key }}>{ticket_title}</TicketName>
            return (
              <DecisionCard
                key={id}
                decision={decision}
                ticketKey={key}
                heading={heading}
                onAnswered={action.reload}
              />
            )
          })}
          {!complete && <Button onClick={more}>Show more</Button>}
        </Section>
      )}
    </>
  )
}

export function InReview({ inbox, action, more }: SectionProps) {
  const { buttonsFor, dialog } = useVerdicts(action)
  const queue = useReviewAll(inbox.review, more)
  const details = (row: Row) => (
    <>
      {row.work && <StateChip work={row.work} />}
      <Chips row={{ ...row, labels: [], work: undefined }} />
      {row.assignee && <Person name={row.assignee} />}
      <Time at={row.updated_at} />
      {buttonsFor(row)}
    </>
  )
  return (
    <>
      <Tickets
        title="In review"
        list={inbox.review}
        action={queue.button}
        more={more}
        details={details}
        below={(row) => (
          <>
            <Fitness work={row.work} />
            <Outcome row={row} />
          </>
        )}
      />
      {dialog}
      {queue.dialog}
    </>
  )
}

export function Stalled({ inbox, action, more }: SectionProps) {
  const { api } = useRuntime()
  const details = (row: Row) => (
    <>
      <WorkChips work={row.work} />
      {row.claim && <Person name={row.claim.actor} />}
      {row.claim && (
        <span>
          lapsed <Time at={row.claim.expires_at} />
        </span>
      )}
      <RowButton
        aria-label={`Release ${row.key}`}
        title="Unassign it and make it ready again"
        onClick={() => action.run(row, 'released', () => api.release(row))}
      >
        Release
      </RowButton>
    </>
  )
  return <Tickets title="Stalled" list={inbox.stalled} more={more} details={details} />
}

export function Overdue({ inbox, more }: SectionProps) {
  const details = (row: Row) => (
    <>
      <Chips row={{ ...row, labels: [] }} />
      {row.assignee && <Person name={row.assignee} />}
    </>
  )
  return <Tickets title="Overdue" list={inbox.overdue} more={more} details={details} />
}

export function Stale({ inbox, more }: SectionProps) {
  const below = ({ work }: Row) => (
    <p>
      It was built on <Footings of={work} />. A run carries it over once its blockers are handed in again, or
      removed.
    </p>
  )
  const details = (row: Row) => <Chips row={{ ...row, labels: [] }} />
  return <Tickets title="Stale" list={inbox.stale} more={more} details={details} below={below} />
}

export function Proposals({ inbox, action, more }: SectionProps) {
  const details = (row: Row) => {
    const { discovered_from: origin, discovered_from_key: originKey } = row
    return (
      <>
        {origin && originKey && (
          <span>
            found in <TicketLink to={{ id: origin, key: originKey }} />
          </span>
        )}
        {row.progress && <span>with {childrenText(row.progress.total)}</span>}
        <ProposalVerdicts proposal={row} action={action} />
      </>
    )
  }
  return <Tickets title="Proposals" list={inbox.proposed} more={more} details={details} />
}
