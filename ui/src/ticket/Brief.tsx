import { type ReactNode, useState } from 'react'
import { CommentView } from '../components/CommentView'
import { Dialog } from '../components/Dialog'
import { Banner, Loading } from '../components/feedback'
import { displayName } from '../components/marks'
import { Outcome } from '../components/Outcome'
import { Properties } from '../components/Property'
import { LinkedText, Prose } from '../components/Prose'
import { Section } from '../components/Section'
import { TicketLine } from '../components/TicketLine'
import { columnLabel, type Reply, type Row } from '../data/model'
import { Query } from '../data/query'
import { useInfo, useRuntime } from '../data/runtime'
import { dueText, momentText } from '../lib/dates'
import { useStore } from '../lib/store'
import { capitalized } from '../lib/text'

type Briefing = Reply<'ticket::brief'>

const part = (title: string, content: ReactNode) => content && <Section title={title}>{content}</Section>
const prose = (text?: string | null) => text?.trim() && <Prose>{text}</Prose>

function Standing({ ticket }: Pick<Briefing, 'ticket'>) {
  const { assignee, paused, on_hold, not_before, due } = ticket
  const holds = [
    paused && 'Paused',
    not_before && `Not before ${momentText(not_before)}`,
    on_hold && !paused && !not_before && `On hold with its parent ${ticket.parent_key}`,
    ticket.waiting && 'Waiting for an answer',
    ticket.stalled && 'Its claim has lapsed',
    ticket.blockers && `Blocked by ${ticket.blockers.join(', ')}`,
  ]
  const facts = {
    Status: columnLabel(useInfo(), ticket.status),
    Hold: holds.filter(Boolean).join(' · '),
    Priority: capitalized(ticket.priority),
    Due: due && dueText(due) + (ticket.overdue ? ' (overdue)' : ''),
    Assignee: assignee && displayName(assignee),
    Labels: ticket.labels.join(', '),
    'Same as': ticket.duplicate_of_key,
    'Found in': ticket.discovered_from_key,
  }
  return (
    <dl className="kb-facts">
      <Properties facts={facts} />
    </dl>
  )
}

/** All that an agent is told about a ticket. Parts that are empty are left out. */
function BriefView({ brief }: { brief: Briefing }) {
  const { guidance, ticket, sent_back: rejection, comments, parent, answers, blockers, truncated } = brief
  const conditions = ticket.acceptance.map(({ id, text, done }) => (
    <li key={id}>
      <span className="kb-key">{id}</span> <LinkedText>{text}</LinkedText>{' '}
      {done && <span className="kb-faint">(met)</span>}
    </li>
  ))
  const rulings = answers.map(({ ticket_key, question, answer, author, at }) => (
    <CommentView
      key={ticket_key + at + question}
      comment={{ author, created_at: at, body: `${ticket_key}: ${question}\n\n**Answer:** ${answer}` }}
    />
  ))
  const results = blockers.map((row) => (
    <TicketLine key={row.id} row={row} deleted={row.deleted} below={<Outcome row={row} />} />
  ))
  return (
    <div className="kb-brief">
      {!!truncated?.length && (
        <Banner tone="neutral">Cut to fit: {truncated.join(', ').replaceAll('_', ' ')}.</Banner>
      )}
      <Standing ticket={ticket} />
      {part('Guidance', prose(guidance))}
      {part('Description', prose(ticket.description) || <p className="kb-faint">None.</p>)}
      {part('Conditions', conditions.length > 0 && <ul>{conditions}</ul>)}
      {part('Result so far', (ticket.result || ticket.refs) && <Outcome row={ticket} />)}
      {part('Attachments', ticket.attachments?.map(({ name }) => name).join(', '))}
      {part(
        'Last sent back',
        rejection && (
          <CommentView
            comment={{
              author: rejection.actor,
              created_at: rejection.at,
              body: rejection.reason ?? 'No reason was given.',
            }}
          />
        ),
      )}
      {part(
        'Comments',
        comments.length > 0 && comments.map((comment) => <CommentView key={comment.id} comment={comment} />),
      )}
      {parent && (
        <Section title={`Part of ${parent.key}: ${parent.title}`}>{prose(parent.description)}</Section>
      )}
      {part('Answers', rulings.length > 0 && rulings)}
      {part('Builds on', results.length > 0 && <ul className="kb-lines">{results}</ul>)}
    </div>
  )
}

export function BriefDialog({
  ticket,
  onClose,
}: {
  ticket: Pick<Row, 'id' | 'key' | 'title'>
  onClose(): void
}) {
  const { api, live } = useRuntime()
  // It draws on the parent, the siblings and the blockers, so any event may concern it.
  const [query] = useState(
    () =>
      new Query(
        live,
        () => api.read('ticket::brief', { id: ticket.id }),
        () => true,
      ),
  )
  return (
    <Dialog title={`Brief of ${ticket.key}`} size="medium" onClose={onClose}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long brief scrolls */}
      <div className="kb-dialog-body" tabIndex={0}>
        <p className="kb-faint">What an agent reads before it starts on “{ticket.title}”.</p>
        <Loading state={useStore(query)} what="the brief" onRetry={query.reload}>
          {(brief) => <BriefView brief={brief} />}
        </Loading>
      </div>
    </Dialog>
  )
}
