import { type Filters, filterArguments, isFiltered } from '../board/filters'
import type { Dispose } from '../console/types'
import type { Board, Row } from '../data/model'
import type { Runtime } from '../data/runtime'

const rowsOf = ({ columns }: Board): Row[] => columns.flatMap(({ tickets }) => tickets)

interface Snapshot {
  rows: Row[]
  /** The board's `updated_at` when it was read. */
  at: string
}

/** Every ticket that matches, so that the page can sort and group them. After the first read it asks only for changes. */
export class AllRows {
  private known?: Snapshot
  private epoch = 0
  private lastRead: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly runtime: Runtime,
    readonly filters: Filters,
  ) {}

  get isKnown(): boolean {
    return this.known !== undefined
  }

  /** One at a time, so that two never both fetch everything. */
  read(): Promise<Row[]> {
    const rows = this.lastRead.then(async () => {
      const { known, epoch } = this
      const snapshot = await (known ? this.readChanges(known) : this.readAll())
      if (epoch === this.epoch) this.known = snapshot
      return snapshot.rows
    })
    this.lastRead = rows.catch(() => {})
    return rows
  }

  /** Starts over after anything that a read of the changes could miss. */
  follow(): Dispose {
    const { live } = this.runtime
    const forget = () => {
      this.known = undefined
      this.epoch += 1
    }
    const stopResync = live.resync.listen(forget)
    // An edit of the file need not touch updated_at.
    const stopChanges = live.changes.listen(
      ({ activity, event }) => !activity && event !== 'ticket.moved' && forget(),
    )
    return () => {
      stopResync()
      stopChanges()
    }
  }

  private async readAll(): Promise<Snapshot> {
    const board = await this.runtime.api.board(filterArguments(this.filters))
    return { rows: rowsOf(board), at: board.updated_at }
  }

  private async readChanges(before: Snapshot): Promise<Snapshot> {
    const { api } = this.runtime
    const updated_since = before.at
    const touched = await api.board({ updated_since, include_deleted: true })
    const matching = isFiltered(this.filters)
      ? await api.board({ updated_since, ...filterArguments(this.filters) })
      : touched
    const stale = new Set([touched, matching].flatMap(rowsOf).map(({ id }) => id))
    if (stale.size === 0) return before
    const fresh = rowsOf(matching).filter(({ deleted_at }) => !deleted_at)
    return { rows: [...before.rows.filter(({ id }) => !stale.has(id)), ...fresh], at: touched.updated_at }
  }
}
