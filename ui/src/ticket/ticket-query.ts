import { type ChangeEvent, changesStanding, type Row, type Ticket } from '../data/model'
import { Query } from '../data/query'
import type { Runtime } from '../data/runtime'
import { hasCode } from '../lib/shapes'

const MOST_CHILDREN = 200
const ATTEMPTS = 4

export interface TicketView extends Ticket {
  children: Row[]
}

function isAffected(event: ChangeEvent, shown: TicketView): boolean {
  const { id, parent_id } = event.ticket
  const isChild = parent_id === shown.id || shown.children.some((child) => child.id === id)
  const isBlocker =
    shown.blocked_by?.includes(id) && (changesStanding(event) || event.event === 'ticket.updated')
  return id === shown.id || isChild || isBlocker === true
}

/** One ticket with its children, and the ways to change it. */
export class TicketQuery extends Query<TicketView> {
  constructor(
    private readonly runtime: Runtime,
    private readonly reference: string,
  ) {
    const { api, live } = runtime
    const load = async (): Promise<TicketView> => {
      const ticket = await api.ticket(reference)
      const family = ticket.progress && (await api.list({ parent_id: ticket.id, limit: MOST_CHILDREN }))
      return { ...ticket, children: family?.tickets ?? [] }
    }
    super(live, load, isAffected)
  }

  /** Resolves once the screen shows the outcome, whether the write was taken or refused. */
  update(fields: object): Promise<unknown> {
    const id = this.get().data?.id ?? this.reference
    return this.runtime.api
      .update(id, fields)
      .catch(async (error) => {
        if (hasCode(error, 'CONFLICT')) await this.reload()
        throw error
      })
      .then(this.reload)
  }

  /** Edits a list that can only be replaced whole. If someone else got in first, edits theirs instead. */
  async replace(edit: (ticket: Ticket) => object, attempts = ATTEMPTS): Promise<void> {
    const ticket = this.get().data
    if (!ticket) return
    try {
      await this.update({ ...edit(ticket), if_unchanged_since: ticket.updated_at })
    } catch (error) {
      if (!hasCode(error, 'CONFLICT') || attempts === 1) throw error
      await this.replace(edit, attempts - 1)
    }
  }
}

export interface TicketProps {
  ticket: TicketView
  query: TicketQuery
}
