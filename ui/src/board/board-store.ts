import { explain } from '../data/failures'
import type { ChangeEvent, Facets, Row } from '../data/model'
import type { Loaded } from '../data/query'
import type { Runtime } from '../data/runtime'
import { batched, coalesce } from '../lib/schedule'
import { isSame } from '../lib/shapes'
import { Store } from '../lib/store'
import { type Filters, filterArguments, isFiltered } from './filters'
import { lanesAffected, staysInPlace } from './impact'
import { applyMove, type Lane, locate, type Move, withEachCardOnce } from './lanes'
import { doneSince, showsOlder } from './older-work'

/** Rows fetched beyond those on screen, at each end. */
const MARGIN = 40
/** A lane fetches again when the screen comes this close to the end of what it has. */
const REACH = 15

export interface BoardView {
  lanes: Lane[]
  /** The filters that the lanes were fetched with. */
  filters: Filters
  deletedCount: number
  facets: Facets
}

const withValues = (known: string[], values: string[]): string[] =>
  values.every((value) => known.includes(value)) ? known : [...new Set([...known, ...values])].sort()

/** The board, of which only the rows near the screen are fetched, kept current by events. */
export class BoardStore extends Store<Loaded<BoardView>> {
  /** What the worker last said. The published view adds the moves that it has not yet answered. */
  private confirmed?: BoardView
  private moves: Move[] = []
  private readonly onScreen = new Map<string, [number, number]>()
  private readonly stale = new Set<string>()
  private needsBoard = true
  private needsDeletedCount = false
  private fetching = false
  /** A search puts the ticket that it names first. Once a card is moved, the lanes have to show their real order. */
  private rearranged = false
  /** Grows when answers that are on their way would undo something newer. */
  private epoch = 0

  constructor(
    private readonly runtime: Runtime,
    private filters: Filters,
    /** Other views need only the counts, and so take one row of each lane. */
    private drawsLanes: boolean,
  ) {
    super({})
  }

  protected override activate(): () => void {
    const { live } = this.runtime
    const stops = [
      live.changes.listen((event) => this.onChange(event)),
      live.resync.listen(this.reload),
      showsOlder.subscribe(this.startOver),
    ]
    this.reload()
    return () => {
      for (const stop of stops) stop()
    }
  }

  readonly reload = (): void => {
    this.needsBoard = true
    this.sync()
  }

  setFilters(filters: Filters): void {
    if (isSame(filters, this.filters)) return
    this.filters = filters
    this.rearranged = false
    this.startOver()
  }

  private readonly startOver = (): void => {
    this.epoch += 1
    this.reload()
  }

  /** Says which rows of a lane are drawn, and fetches around them when they near the unknown. */
  show(laneId: string, start: number, end: number): void {
    this.drawsLanes = true
    this.onScreen.set(laneId, [start, end])
    const lane = this.confirmed?.lanes.find(({ id }) => id === laneId)
    if (!lane || this.get().error) return
    const lacksAbove = lane.offset > Math.max(0, start - REACH)
    const lacksBelow = lane.offset + lane.rows.length < Math.min(lane.total, end + REACH)
    if (!lacksAbove && !lacksBelow) return
    this.stale.add(laneId)
    this.sync()
  }

  /** Shows a move at once, and takes it back if it is refused. */
  async move(move: Move): Promise<Row> {
    this.moves = [...this.moves, move]
    this.rearranged = true
    this.publish()
    try {
      const row = await this.runtime.api.move(move.row, move.place)
      if (this.confirmed) this.confirmed.lanes = applyMove(this.confirmed.lanes, { ...move, row })
      this.epoch += 1
      return row
    } catch (error) {
      // The ticket is not where the screen had it, or may not be.
      this.needsBoard = true
      throw error
    } finally {
      this.moves = this.moves.filter((other) => other !== move)
      this.publish()
      this.stale.add(move.row.status).add(move.place.status)
      this.syncSoon()
    }
  }

  private onChange(event: ChangeEvent): void {
    const { ticket } = event
    const view = this.confirmed
    if (!view?.lanes.some(({ id }) => id === ticket.status) || this.get().error) {
      // Nothing to patch yet, or a ticket in a column that we have not seen.
      this.needsBoard = true
      this.syncSoon()
      return
    }
    const info = this.runtime.info.get().data
    for (const id of lanesAffected(view.lanes, event, isFiltered(this.filters), info)) this.stale.add(id)
    if (staysInPlace(event)) this.patch(view, ticket)
    if (this.fetching) this.stale.add(ticket.status)
    if (event.event === 'ticket.deleted' || event.event === 'ticket.restored' || !event.activity) {
      this.needsDeletedCount = true
    }
    view.facets = {
      labels: withValues(view.facets.labels, ticket.labels),
      assignees: withValues(view.facets.assignees, ticket.assignee ? [ticket.assignee] : []),
    }
    this.syncSoon()
  }

  private patch(view: BoardView, row: Row): void {
    const shown = locate(view.lanes, row.id)
    if (!shown) return
    // An event that is late, or that came twice, is not believed: the worker is asked.
    if (row.updated_at <= shown.row.updated_at) {
      this.stale.add(shown.lane.id)
      return
    }
    const rows = shown.lane.rows.with(shown.index - shown.lane.offset, row)
    view.lanes = view.lanes.map((lane) => (lane === shown.lane ? { ...lane, rows } : lane))
  }

  private readonly sync = coalesce(async () => {
    this.fetching = true
    try {
      if (this.needsBoard) await this.fetchBoard()
      await this.fetchStale()
      this.publish()
    } catch (error) {
      this.needsBoard = true
      this.set({ data: this.get().data, error: explain(error) })
    }
    this.fetching = false
  })

  private readonly syncSoon = batched(this.sync)

  private async fetchBoard(): Promise<void> {
    const { epoch, filters } = this
    this.needsBoard = false
    const board = await this.runtime.api.board({
      ...filterArguments(filters),
      done_since: doneSince(filters),
      limit: this.margin,
      facets: true,
    })
    if (epoch !== this.epoch) {
      this.reload()
      return
    }
    if (this.confirmed?.filters !== filters) this.onScreen.clear()
    const lanes = board.columns.map(({ tickets, ...column }) => ({
      ...column,
      offset: 0,
      rows: this.ordered(tickets),
    }))
    // A lane that is scrolled down keeps its rows on screen until it has fetched them anew.
    const scrolled = lanes.filter(({ id }) => (this.onScreen.get(id)?.[1] ?? 0) > MARGIN)
    const windows = await Promise.all(scrolled.map((lane) => this.fetchLane(lane, filters)))
    this.confirmed = {
      lanes: lanes.map((lane) => windows.find(({ id }) => id === lane.id) ?? lane),
      filters,
      deletedCount: board.deleted_count,
      facets: board.facets ?? { labels: [], assignees: [] },
    }
  }

  private async fetchStale(): Promise<void> {
    const { confirmed: view, epoch, needsDeletedCount } = this
    if (!view) return
    const stale = view.lanes.filter(({ id }) => this.stale.has(id))
    this.stale.clear()
    this.needsDeletedCount = false
    const [fresh, deleted] = await Promise.all([
      Promise.all(stale.map((lane) => this.fetchLane(lane, view.filters))),
      needsDeletedCount ? this.runtime.api.list({ deleted: true, limit: 1 }) : undefined,
    ])
    view.deletedCount = deleted?.total ?? view.deletedCount
    if (epoch !== this.epoch) {
      for (const { id } of stale) this.stale.add(id)
      this.syncSoon()
      return
    }
    view.lanes = withEachCardOnce(
      view.lanes.map((lane) => fresh.find(({ id }) => id === lane.id) ?? lane),
    ).filter((lane) => !lane.unconfigured || lane.total > 0 || isFiltered(view.filters))
  }

  private async fetchLane(lane: Lane, filters: Filters): Promise<Lane> {
    const [start, end] = this.onScreen.get(lane.id) ?? [0, 0]
    const offset = Math.max(0, start - MARGIN)
    const { api } = this.runtime
    const matching = { status: lane.id, ...filterArguments(filters) }
    const done_since = lane.older === undefined ? undefined : doneSince(filters)
    const [{ tickets, total }, ofAnyAge, unfiltered] = await Promise.all([
      api.list({ ...matching, done_since, offset, limit: end + this.margin - offset }),
      done_since ? api.list({ ...matching, limit: 1 }) : undefined,
      lane.wip_limit ? api.list({ status: lane.id, limit: 1 }) : undefined,
    ])
    const older = ofAnyAge && Math.max(0, ofAnyAge.total - total)
    return {
      ...lane,
      offset,
      rows: this.ordered(tickets),
      total,
      older,
      ticket_count: unfiltered?.total ?? lane.ticket_count,
    }
  }

  private get margin(): number {
    return this.drawsLanes ? MARGIN : 1
  }

  private ordered(rows: Row[]): Row[] {
    return this.rearranged ? rows.toSorted((one, other) => one.order - other.order) : rows
  }

  private publish(): void {
    const view = this.confirmed
    if (view) this.set({ data: { ...view, lanes: this.moves.reduce(applyMove, view.lanes) } })
  }
}
