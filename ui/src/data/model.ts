// The shapes that kanban::* functions and triggers send. Optional fields are omitted while unused.

export interface Tally {
  done: number
  total: number
}

/** What every row has, compact ones included. */
export interface Brief {
  key: string
  title: string
  status: string
  priority: string
  assignee?: string | null
  labels?: string[]
  comment_count?: number
  deleted_at?: string | null
  parent_key?: string
  stalled?: boolean
  blockers?: string[]
  waiting?: boolean
  checked?: Tally
  progress?: Tally
}

export interface Row extends Brief {
  id: string
  labels: string[]
  created_at: string
  updated_at: string
  parent_id?: string
  claim?: { id: string; actor: string; expires_at: string }
}

export interface Comment {
  id: string
  parent_id: string | null
  body: string
  author: string
  created_at: string
}

export interface Change {
  field: string
  from: unknown
  to: unknown
}

export interface Activity {
  id: string
  ticket_id: string
  type: string
  actor: string
  at: string
  changes?: Change[] | null
  comment_id?: string | null
}

export interface FeedEntry extends Activity {
  ticket_key?: string
  ticket_title?: string
  body?: string
}

export interface Condition {
  id: string
  text: string
  done: boolean
}

export interface Decision {
  id: string
  ticket_id: string
  ticket_key: string
  ticket_title?: string
  question: string
  choices?: { id: string; label: string }[]
  recommended?: string
  author: string
  created_at: string
  status: 'open' | 'answered' | 'withdrawn'
  answer?: { label?: string; text?: string; author: string }
}

export interface Blocker {
  id: string
  key: string
  title: string
  status: string
  done: boolean
}

export interface Ticket extends Row {
  description: string
  created_by: string
  comments: Comment[]
  activity: Activity[]
  blocked_by?: string[]
  blocked_by_tickets?: Blocker[]
  acceptance?: Condition[]
  decisions?: Decision[]
}

export interface Column {
  id: string
  label: string
  unconfigured?: boolean
}

export interface Facets {
  labels: string[]
  assignees: string[]
}

export interface Board {
  columns: (Column & { tickets: Row[]; total: number })[]
  ticket_count: number
  deleted_count: number
  facets?: Facets
}

export interface TicketList {
  tickets: Row[]
  total: number
}

export interface Info {
  columns: Column[]
  priorities: string[]
  default_status: string
  id_prefix: string
  configuration_id: string
  board_file: string
  project_root: string
  agents_path_resolved: string
  ready_status?: string | null
  active_status?: string | null
  review_status?: string | null
  done_status?: string | null
  problems?: string[]
}

export interface Agent {
  id: string
  name: string
  description?: string | null
}

export interface SearchHit {
  id: string
  label: string
  hint: string
  description?: string
}

export interface ChangeEvent {
  event: string
  ticket: Row
  /** Null for a move inside a lane and for an edit of the file. */
  activity: Activity | null
}

export const changeOf = (event: ChangeEvent, field: string): Change | undefined =>
  event.activity?.changes?.find((change) => change.field === field)

/** Whether the event may have finished, reopened or removed its ticket, which other rows count. */
export const changesStanding = (event: ChangeEvent): boolean =>
  event.activity === null ||
  changeOf(event, 'status') !== undefined ||
  event.event === 'ticket.deleted' ||
  event.event === 'ticket.restored'

export const columnLabel = (info: Info | undefined, status: string): string =>
  info?.columns.find((column) => column.id === status)?.label ?? status
