import { codeOf } from '../data/failures'
import { type ChangeEvent, changeOf, type Reply, type Row, type Ticket } from '../data/model'
import { Query } from '../data/query'
import type { Runtime } from '../data/runtime'
import type { TicketFields } from '../data/writes'
import { isRecord } from '../lib/shapes'

const MOST_CHILDREN = 200
const ATTEMPTS = 4

export interface TicketView extends Ticket {
  children: Row[]
  /** With those that are canceled, or too many to list. */
  childCount: number
  /** Of a ticket that a run has touched. */
  history?: Reply<'attempt::list'>
}

/** A file may use the name `work` for something of its own, which `ticket::get` passes on. */
function isOfRun(work: unknown): boolean {
  if (!isRecord(work)) return false
  const { branch = '', base = '', retry_at = '', stands_on = [] } = work
  const isFooting = (one: unknown) => isRecord(one) && typeof one.key === 'string'
  return (
    [branch, base, retry_at].every((text) => typeof text === 'string') &&
    Array.isArray(stands_on) &&
    stands_on.every(isFooting)
  )
}

function isAffected(event: ChangeEvent, shown: TicketView): boolean {
  const { id, parent_id } = event.ticket
  const isChild = parent_id === shown.id || shown.children.some((child) => child.id === id)
  const linked = [...(shown.blocked_by_tickets ?? []), ...(shown.blocks ?? [])]
  const isLinked = id === shown.parent_id || linked.some((other) => other.id === id)
  const nowBlocked = event.ticket.blockers?.includes(shown.key) || changeOf(event, 'blocked_by') !== undefined
  return id === shown.id || isChild || ((isLinked || nowBlocked) && event.event !== 'comment.created')
}

/** One ticket with its children, and the ways to change it. */
export class TicketQuery extends Query<TicketView> {
  private lastReplace: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly runtime: Runtime,
    private readonly reference: string,
  ) {
    const { api, live } = runtime
    const load = async (): Promise<TicketView> => {
      const ticket = await api.read('ticket::get', { id: reference })
      // `progress` leaves canceled children out, so it cannot tell that there are none.
      const mayBeParent = ticket.progress || !ticket.parent_id
      const family = mayBeParent ? await api.list({ parent_id: ticket.id, limit: MOST_CHILDREN }) : undefined
      const work = isOfRun(ticket.work) ? ticket.work : undefined
      const history = work ? await api.read('attempt::list', { ticket_id: ticket.id }) : undefined
      return { ...ticket, children: family?.tickets ?? [], childCount: family?.total ?? 0, work, history }
    }
    super(live, load, isAffected)
  }

  /** Settles as the write does, once the screen shows the outcome. */
  async after(write: Promise<unknown>): Promise<void> {
    try {
      await write
    } catch (error) {
      if (!this.live.isOffline()) await this.reload()
      throw error
    }
    await this.reload()
  }

  update(fields: TicketFields): Promise<void> {
    return this.after(this.runtime.api.update(this.get().data?.id ?? this.reference, fields))
  }

  /** Edits a list that can only be replaced whole. If someone else got in first, edits theirs instead. */
  replace(edit: (ticket: Ticket) => TicketFields): Promise<void> {
    const attempt = async (left: number): Promise<void> => {
      const ticket = this.get().data
      if (!ticket) return
      await this.update({ ...edit(ticket), if_unchanged_since: ticket.updated_at }).catch((error) =>
        codeOf(error) === 'CONFLICT' && left > 1 ? attempt(left - 1) : Promise.reject(error),
      )
    }
    // Each edit starts from the list that the one before it left.
    const replaced = this.lastReplace.then(() => attempt(ATTEMPTS))
    this.lastReplace = replaced.catch(() => {})
    return replaced
  }
}

export interface TicketProps {
  ticket: TicketView
  query: TicketQuery
}
