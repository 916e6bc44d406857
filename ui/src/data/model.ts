// The generated shapes, under the names and in the forms that the pages ask for.
import type { Activity, BoardColumnView, Change, FeedEntry, TicketBrief, TicketSummary, Wire } from './wire'

export type {
  Activity,
  AgentProfile as Agent,
  Attachment,
  Attempt,
  Change,
  Comment,
  Condition,
  Cost,
  Decision,
  DecisionView,
  DiffFile,
  Ending,
  Facets,
  LineRemark,
  LinkedTicket,
  MentionItem as SearchHit,
  Missing,
  NewsItem,
  Stuck,
  Tally,
  TracedRemark,
  WorkState,
  WorkView as Work,
} from './wire'

type Functions = Wire['functions']
type Unprefixed<Id> = Id extends `kanban::${infer Name}` ? Name : never

export type FunctionName = Unprefixed<keyof Functions>
export type Request<Name extends FunctionName> = Functions[`kanban::${Name}`]['request']
export type Reply<Name extends FunctionName> = Functions[`kanban::${Name}`]['response']

export type Row = TicketSummary
/** What every form of a ticket has. */
export type Brief = Omit<TicketBrief, 'comment_count'> & Partial<Row>
/** What is needed to name a ticket and to open the right one. */
export type Named = Pick<Brief, 'id' | 'key'>
export type Ticket = Reply<'ticket::get'>
export type Info = Omit<Reply<'config::info'>, 'subscribers'>
/** An entry of a ticket's timeline, with what the board's feed adds to it. */
export type Entry = Activity & Partial<FeedEntry>
export type BoardColumn = Omit<BoardColumnView, 'tickets'>

// The pages never ask for compact rows, and bind to events with summaries.
export type TicketList = Omit<Reply<'ticket::list'>, 'tickets'> & { tickets: Row[] }
export type Board = Omit<Reply<'board::get'>, 'columns'> & { columns: (BoardColumn & { tickets: Row[] })[] }
export type ChangeEvent = Wire['triggers']['kanban:change']['payload'] & { ticket: Row }

export const changeOf = (event: ChangeEvent, field: string): Change | undefined =>
  event.activity?.changes?.find((change) => change.field === field)

/** Whether the event may have finished, reopened or removed its ticket, which other rows count. */
export const changesStanding = (event: ChangeEvent): boolean =>
  !event.activity ||
  changeOf(event, 'status') !== undefined ||
  event.event === 'ticket.deleted' ||
  event.event === 'ticket.restored'

export const columnLabel = (info: Info | undefined, status: string): string =>
  info?.columns.find((column) => column.id === status)?.label ?? status

export const columnOptions = (info: Info | undefined) =>
  (info?.columns ?? []).map(({ id, label }) => ({ value: id, label }))

export const isCanceled = (info: Info | undefined, { status }: Pick<Brief, 'status'>): boolean =>
  status === info?.canceled_status

/** The done column, and those after it that have no other role. */
export function isFinished(info: Info | undefined, status: unknown): boolean {
  if (!info) return false
  if (status === info.done_status) return true
  if (
    [info.ready_status, info.active_status, info.review_status, info.canceled_status].some(
      (id) => id === status,
    )
  )
    return false
  const placeOf = (column: unknown) => info.columns.findIndex(({ id }) => id === column)
  return placeOf(status) > placeOf(info.done_status)
}

/** Neither finished, canceled nor deleted. */
export const isOpen = (info: Info | undefined, row: Pick<Brief, 'status' | 'deleted_at'>): boolean =>
  !row.deleted_at && !isFinished(info, row.status) && !isCanceled(info, row)

/** Where work goes that agents should take. */
export const readyStatus = (info: Info | undefined): string =>
  info?.ready_status ?? info?.default_status ?? ''

/** Where a canceled ticket returns to: where it was, except that work which had begun starts over. */
export function reopenedStatus(info: Info | undefined, activity: Activity[]): string {
  const former = activity
    .flatMap(({ changes, undo }) => (undo ? [] : (changes ?? [])))
    .findLast(({ field }) => field === 'status')?.from
  const column = info?.columns.find(({ id }) => id === former && id !== info.canceled_status)?.id
  if (!column) return info?.default_status ?? ''
  return [info?.active_status, info?.review_status].includes(column) || isFinished(info, column)
    ? readyStatus(info)
    : column
}

/** A ticket's key, or its uuid if a merge has given that key to another ticket too. */
export const referenceTo = (info: Info | undefined, { id, key }: Named): string =>
  id && info?.shared_keys.some((shared) => shared.toLowerCase() === key.toLowerCase()) ? id : key

export const isAgentRunning = ({ work }: Pick<Brief, 'work'>): boolean => work?.state === 'running'
