import type { ReactNode } from 'react'
import { FileCard } from '../attachments/FileCard'
import { isAttachment } from '../attachments/files'
import { CommentView } from '../components/CommentView'
import { Person } from '../components/marks'
import type { FunctionMessage } from '../console/types'
import type { Runtime } from '../data/runtime'
import { FeedEntries } from '../feed/FeedEntries'
import { Headline } from '../insights/Headline'
import { ActorTable } from '../insights/tables'
import { isRecord } from '../lib/shapes'
import { counted } from '../lib/text'
import { DecisionSummary, ListCard, MOST_ROWS, type TableRow, TicketTable } from './lists'
import { isAgent, isBrief, isComment, isDecision, isEntry, isMetrics, listOf, resultOf } from './recognize'
import { TicketCard } from './TicketCard'

type Result = Record<string, unknown>

interface Listing {
  title: string
  count: number
  body: ReactNode
}

const VERBS: Record<string, string> = {
  'ticket::create': 'Created',
  'ticket::get': 'Read',
  'ticket::brief': 'Was briefed on',
  'ticket::update': 'Updated',
  'ticket::move': 'Moved',
  'ticket::delete': 'Deleted',
  'ticket::restore': 'Restored',
  'ticket::claim': 'Claimed',
  'ticket::unclaim': 'Released',
  'comment::create': 'Commented on',
  'comment::update': 'Edited a comment on',
  'comment::redact': 'Redacted a comment on',
  'attachment::add': 'Attached a file to',
  'attachment::remove': 'Removed a file from',
  'decision::ask': 'Asked about',
  'decision::answer': 'Answered on',
  'decision::withdraw': 'Withdrew a question on',
}

const table = (title: string, rows: TableRow[]): Listing => ({
  title,
  count: rows.length,
  body: <TicketTable rows={rows} />,
})

/** The tickets of columns or groups, in their order. */
const ticketsIn = (groups: unknown): unknown[] | undefined =>
  listOf(groups, isRecord)?.flatMap(({ tickets, parent }) =>
    listOf(tickets, isRecord)?.map((row) => ({
      parent_key: isRecord(parent) ? parent.key : undefined,
      ...row,
    })),
  )

function items<T>(list: T[] | undefined, noun: string, draw: (shown: T[]) => ReactNode): Listing | undefined {
  return (
    list && { title: counted(list.length, noun), count: list.length, body: draw(list.slice(0, MOST_ROWS)) }
  )
}

const changes = ({ activity }: Result) =>
  items(listOf(activity, isEntry), 'change', (entries) => <FeedEntries entries={entries} />)

function batch({ results, dry_run }: Result): Listing | undefined {
  const replies = listOf(results, isRecord)
  if (!replies) return undefined
  // Every call has its ticket as it is after the whole batch, so each is listed once.
  const touched = replies.flatMap((reply) => [reply, reply.ticket].filter(isBrief))
  const rows = [...new Map(touched.map((row) => [row.key, row])).values()]
  const size = `${counted(replies.length, 'call')} on ${counted(rows.length, 'ticket')}`
  return {
    title: dry_run ? `Dry run · ${size} · nothing was written` : `Batch · ${size}`,
    count: rows.length,
    body: <TicketTable rows={rows} unlinked={!!dry_run} />,
  }
}

function metrics(result: Result): Listing | undefined {
  if (!isMetrics(result)) return undefined
  const { since, until, done, actors } = result
  const day = (time: number) => new Date(time).toLocaleDateString(undefined, { dateStyle: 'medium' })
  // The period stops short of `until`.
  const title = `Metrics · ${done} done · ${day(Date.parse(since))} to ${day(Date.parse(until) - 1)}`
  const body = (
    <>
      <Headline metrics={result} />
      {actors.length > 0 && <ActorTable actors={actors} />}
    </>
  )
  return { title, count: 1, body }
}

const LISTINGS: Record<string, (result: Result) => Listing | undefined> = {
  'ticket::list': ({ tickets, total }) => {
    const rows = listOf(tickets, isBrief)
    const partial = rows && typeof total === 'number' && total > rows.length
    return (
      rows &&
      table(partial ? `${rows.length} of ${counted(total, 'ticket')}` : counted(rows.length, 'ticket'), rows)
    )
  },
  'board::get': ({ columns }) => {
    const rows = listOf(ticketsIn(columns), isBrief)
    return rows && table(`Board · ${counted(rows.length, 'ticket')}`, rows)
  },
  'board::progress': ({ groups, pending = [], done = [] }) => {
    const rows = listOf(ticketsIn(groups)?.concat(pending, done), isBrief)
    return rows && table(`Progress · ${counted(rows.length, 'ticket')}`, rows)
  },
  'ticket::claim': ({ ticket }) => (ticket === null ? table('No ticket is ready to claim', []) : undefined),
  batch,
  'board::metrics': metrics,
  'attachment::get': ({ attachment }) =>
    isAttachment(attachment)
      ? { title: `Read ${attachment.name}`, count: 1, body: <FileCard attachment={attachment} /> }
      : undefined,
  'activity::list': changes,
  'activity::feed': changes,
  'comment::list': ({ comments }) =>
    items(listOf(comments, isComment), 'comment', (shown) =>
      shown.map((comment) => <CommentView key={comment.id} comment={comment} />),
    ),
  'decision::list': ({ decisions }) =>
    items(listOf(decisions, isDecision), 'decision', (shown) =>
      shown.map((decision) => <DecisionSummary key={decision.id} decision={decision} withKey />),
    ),
  'agent::list': ({ agents }) =>
    items(listOf(agents, isAgent), 'agent', (shown) =>
      shown.map(({ id, description }) => (
        <p key={id} className="kb-byline">
          <Person name={id} /> {description}
        </p>
      )),
    ),
  'config::info': ({ columns, id_prefix, board_file }) => {
    const labels = listOf(columns, isRecord)?.map(({ label }) => label)
    const body = (
      <p className="kb-faint">
        {labels?.join(' → ')} <code className="kb-path">{String(board_file)}</code>
      </p>
    )
    return labels && { title: `Settings · ${id_prefix}`, count: 1, body }
  },
}

/** What a call did to its ticket. */
function detailOf(name: string, { comment, decision, attachment }: Result): ReactNode {
  if (isDecision(decision)) return <DecisionSummary decision={decision} />
  if (isAttachment(attachment))
    return name === 'attachment::add' ? <FileCard attachment={attachment} /> : attachment.name
  return isComment(comment) && <CommentView comment={comment} />
}

/** A card for a `kanban::*` result, or null to leave it to the console. `compact` keeps lists to one line. */
export function renderResult({ openPane }: Runtime, message: FunctionMessage, compact: boolean): ReactNode {
  const name = message.functionId.replace('kanban::', '')
  const result = resultOf(message.output)
  if (!result) return null

  const row = [result, result.ticket].find(isBrief)
  if (row && VERBS[name]) {
    return (
      <TicketCard row={row} verb={VERBS[name]} onOpen={() => openPane(row.key)}>
        {detailOf(name, result)}
      </TicketCard>
    )
  }
  const listing = LISTINGS[name]?.(result)
  if (!listing) return null
  return (
    <ListCard title={listing.title} count={compact ? 0 : listing.count}>
      {listing.body}
    </ListCard>
  )
}
