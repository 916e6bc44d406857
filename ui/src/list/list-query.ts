import { filterArguments } from '../board/filters'
import type { Request, Row } from '../data/model'
import { Query } from '../data/query'
import type { Runtime } from '../data/runtime'
import type { Store } from '../lib/store'
import type { AllRows } from './all-rows'
import { admits, type Line, lineOf, linesOf, OPEN, RELEVANCE, sorted } from './arrange'
import type { Selection } from './list-state'

const PAGE = 100
/** So many rows are read again at each change. Beyond them, it is cheaper to hold all and ask for the changes. */
const MOST_PAGED = 500

const BOARD_SORTS: Request<'ticket::list'>['sort'][] = [
  'key',
  '-key',
  'priority',
  '-priority',
  'updated',
  '-updated',
  RELEVANCE,
]

interface Arrangement {
  status: string
  sort: string
  grouped: boolean
}

/** The start of a list, or all of it. */
export interface Listing {
  /** Tells it from a list with other filters, or in another order. */
  name: string
  rows: Row[]
  lines: Line[]
  /** How many rows follow these. */
  unfetched: number
  /** Grows as more of it is fetched. */
  extent: number
  /** Asks for at least so many lines, from now on. */
  reach(count: number): void
}

/**
 * As much of a list as is needed: one page at first, and more as it is scrolled.
 *
 * It has every row once it is read far down, is in an order that the board lacks, or has a selected ticket elsewhere.
 */
export class ListQuery extends Query<Listing> {
  private wanted = PAGE

  constructor(
    private readonly runtime: Runtime,
    private readonly all: AllRows,
    private readonly arrangement: Arrangement,
    private readonly selection: Store<Selection>,
  ) {
    super(
      runtime.live,
      () => this.read(),
      () => true,
    )
  }

  protected override activate(): () => void {
    // The columns and the priorities decide the order too.
    const stops = [this.all.follow(), this.runtime.info.subscribe(this.reload), super.activate()]
    return () => {
      for (const stop of stops) stop()
    }
  }

  private readonly reach = (count: number): void => {
    if (count <= this.wanted) return
    this.wanted = Math.ceil(count / PAGE) * PAGE
    if (this.get().data?.unfetched !== 0) this.reload()
  }

  private async read(): Promise<Listing> {
    const name = JSON.stringify([this.all.filters, this.arrangement])
    return { name, reach: this.reach, ...((await this.readStart()) ?? (await this.readWhole())) }
  }

  /** In one call, so that no row is missed or doubled where pages would meet. */
  private async readStart() {
    const limit = this.wanted
    const sort = BOARD_SORTS.find((known) => known === this.arrangement.sort)
    if (!sort || this.arrangement.grouped || this.all.isKnown || limit > MOST_PAGED) return undefined
    const { tickets: rows, total } = await this.runtime.api.list({ ...this.matching(), sort, limit })
    const unfetched = total - rows.length
    const { ids } = this.selection.get()
    // A selected ticket that is not among these may be further down, or may have left the list.
    if (unfetched > 0 && rows.filter(({ id }) => ids.has(id)).length < ids.size) return undefined
    return { rows, lines: rows.map(lineOf), unfetched, extent: limit }
  }

  private async readWhole() {
    const { status, sort, grouped } = this.arrangement
    const all = await this.all.read()
    const info = this.runtime.info.get().data
    const admitted = all.filter((row) => admits(status, row.status, info))
    const rows = sort === RELEVANCE ? await this.bestFirst(admitted) : sorted(admitted, sort, info)
    return { rows, lines: linesOf(rows, grouped, all), unfetched: 0, extent: Number.POSITIVE_INFINITY }
  }

  private async bestFirst(rows: Row[]): Promise<Row[]> {
    const request = { ...this.matching(), sort: RELEVANCE, compact: true, limit: MOST_PAGED } as const
    const { tickets } = await this.runtime.api.read('ticket::list', request)
    const places = new Map(tickets.map(({ key }, place) => [key, place]))
    const placeOf = ({ key }: Row) => places.get(key) ?? MOST_PAGED
    return rows.toSorted((one, other) => placeOf(one) - placeOf(other))
  }

  private matching() {
    const { status } = this.arrangement
    return {
      ...filterArguments(this.all.filters),
      ...(status === OPEN ? { open: true } : status && { status }),
    }
  }
}
