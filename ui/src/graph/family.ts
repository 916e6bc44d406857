import type { Api } from '../data/api'
import { type ChangeEvent, changeOf, type LinkedTicket } from '../data/model'
import { Query } from '../data/query'
import type { Runtime } from '../data/runtime'

const READS_AT_ONCE = 4

/** Each child's own blockers, met or not, by the child's uuid. */
export type Blockers = ReadonlyMap<string, LinkedTicket[]>

async function blockersOf(api: Api, id: string): Promise<[string, LinkedTicket[]]> {
  const ticket = await api.ticket(id)
  return [id, (ticket.blocked_by_tickets ?? []).filter(({ inherited, deleted }) => !inherited && !deleted)]
}

/**
 * Each child with the blockers that are drawn above it.
 *
 * The parent's blockers hold every child, and lead to those that wait for no sibling.
 */
export function withParents(own: Blockers, parents: LinkedTicket[]): Blockers {
  if ([...own.values()].every(({ length }) => length === 0)) return own
  return new Map(
    [...own].map(([child, blockers]) => {
      const added = parents.filter(
        ({ id, deleted }) => !deleted && !blockers.some((other) => other.id === id),
      )
      return [child, blockers.some(({ id }) => own.has(id)) ? blockers : [...blockers, ...added]]
    }),
  )
}

/** A row names only the blockers that are still open, so each child is read once, and again when its links change. */
export class BlockersQuery extends Query<Blockers> {
  private readonly known: Map<string, Promise<[string, LinkedTicket[]]>>

  constructor(
    { api, live }: Runtime,
    private readonly childIds: string[],
  ) {
    const known: BlockersQuery['known'] = new Map()
    const read = (id: string) => {
      const blockers = known.get(id) ?? blockersOf(api, id)
      known.set(id, blockers)
      blockers.catch(() => known.delete(id))
      return blockers
    }
    const load = async () => {
      const all = []
      for (let at = 0; at < childIds.length; at += READS_AT_ONCE)
        all.push(...(await Promise.all(childIds.slice(at, at + READS_AT_ONCE).map(read))))
      return new Map(all)
    }
    super(live, load, () => known.size < childIds.length)
    this.known = known
  }

  protected override activate(): () => void {
    const stops = [
      this.live.changes.listen((event) => this.forgetAffected(event)),
      this.live.resync.listen(() => this.known.clear()),
      super.activate(),
    ]
    return () => {
      for (const stop of stops) stop()
    }
  }

  private forgetAffected(event: ChangeEvent): void {
    const { id } = event.ticket
    if (!event.activity || changeOf(event, 'blocked_by')) this.known.delete(id)
    // A deleted blocker is not among those drawn.
    if (event.event === 'ticket.restored') this.known.clear()
    if (event.event === 'comment.created' || this.childIds.includes(id)) return
    for (const [child, blockers] of this.get().data ?? [])
      if (blockers.some((blocker) => blocker.id === id)) this.known.delete(child)
  }
}
