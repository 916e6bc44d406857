import { Inbox as InboxIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { UnsentAnswers } from '../components/answer-drafts'
import { Button } from '../components/Button'
import { Chips } from '../components/Chips'
import { DecisionCard } from '../components/DecisionCard'
import { Empty, ErrorText, Loading } from '../components/feedback'
import { Person } from '../components/marks'
import { TicketLink } from '../components/Prose'
import { Section } from '../components/Section'
import { TicketLine } from '../components/TicketLine'
import { Time } from '../components/Time'
import type { Row, TicketList } from '../data/model'
import type { Paged } from '../data/paged'
import { useRuntime } from '../data/runtime'
import { useAction } from '../lib/hooks'
import { type Inbox, inboxCount } from './inbox'

export function InboxView({ state, reload, more }: Paged<Inbox>) {
  const { api } = useRuntime()
  const { error, run } = useAction()

  const tickets = (title: string, { tickets, total }: TicketList, details: (row: Row) => ReactNode) =>
    total > 0 && (
      <Section title={title} count={total}>
        <ul className="kb-lines">
          {tickets.map((row) => (
            <TicketLine key={row.id} row={row}>
              {details(row)}
            </TicketLine>
          ))}
        </ul>
        {tickets.length < total && <Button onClick={more}>Show more</Button>}
      </Section>
    )
  const inReview = (row: Row) => (
    <>
      <Chips row={{ ...row, labels: [] }} />
      {row.assignee && <Person name={row.assignee} />}
      <Time at={row.updated_at} />
    </>
  )
  const stalled = ({ id, key, claim }: Row) => (
    <>
      {claim && <Person name={claim.actor} />}
      {claim && (
        <span>
          lapsed <Time at={claim.expires_at} />
        </span>
      )}
      <Button
        aria-label={`Release ${key}`}
        title="Unassign it and make it ready again"
        onClick={() => run(() => api.unclaim(id, claim?.id).then(reload))}
      >
        Release
      </Button>
    </>
  )

  return (
    <Loading state={state} what="the inbox" onRetry={reload}>
      {(inbox) => (
        <>
          <UnsentAnswers open={inbox.decisions} />
          {inboxCount(inbox) === 0 ? (
            <Empty icon={InboxIcon} title="Nothing needs you">
              Questions from agents, tickets in review and stalled work appear here.
            </Empty>
          ) : (
            <div className="kb-sheet">
              {inbox.decisions.length > 0 && (
                <Section title="Decisions" count={inbox.decisions.length}>
                  {inbox.decisions.map((decision) => (
                    <DecisionCard
                      key={decision.id}
                      decision={decision}
                      onAnswered={reload}
                      heading={
                        <TicketLink ticketKey={decision.ticket_key} className="kb-ticket-name">
                          <span className="kb-key">{decision.ticket_key}</span> {decision.ticket_title}
                        </TicketLink>
                      }
                    />
                  ))}
                </Section>
              )}
              {tickets('In review', inbox.review, inReview)}
              {tickets('Stalled', inbox.stalled, stalled)}
              <ErrorText>{error}</ErrorText>
            </div>
          )}
        </>
      )}
    </Loading>
  )
}
