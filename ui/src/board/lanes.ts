import type { BoardColumn, Row } from '../data/model'
import type { Place } from '../data/writes'

/** A column with the part of its tickets that has been fetched: `rows` start at `offset`. */
export interface Lane extends BoardColumn {
  offset: number
  rows: Row[]
}

export interface Move {
  row: Row
  place: Place
}

export function locate(lanes: Lane[], id: string): { lane: Lane; row: Row; index: number } | undefined {
  for (const lane of lanes) {
    const at = lane.rows.findIndex((row) => row.id === id)
    const row = lane.rows[at]
    if (row) return { lane, row, index: lane.offset + at }
  }
  return undefined
}

export const rowAt = (lane: Lane, index: number): Row | undefined => lane.rows[index - lane.offset]

const recounted = (lane: Lane, by: number): Lane => ({
  ...lane,
  total: lane.total + by,
  ticket_count: lane.ticket_count + by,
})

function insert(lane: Lane, { row, place }: Move): Lane {
  const grown = recounted(lane, 1)
  if (place.index === 0 && lane.offset > 0) return { ...grown, offset: lane.offset + 1 }
  const neighbour = lane.rows.findIndex(({ id }) => id === (place.before_id ?? place.after_id))
  const holdsEnd = lane.offset + lane.rows.length >= lane.total
  if (place.index !== 0 && neighbour < 0 && !holdsEnd) return grown
  const at = place.index ?? (neighbour < 0 ? lane.rows.length : neighbour + (place.after_id ? 1 : 0))
  return { ...grown, rows: lane.rows.toSpliced(at, 0, { ...row, status: lane.id }) }
}

/** The lanes as they will be after a move. Lanes that it leaves alone keep their identity. */
export function applyMove(lanes: Lane[], move: Move): Lane[] {
  return lanes.map((lane) => {
    const rows = lane.rows.filter(({ id }) => id !== move.row.id)
    const rest = rows.length === lane.rows.length ? lane : { ...recounted(lane, -1), rows }
    return lane.id === move.place.status ? insert(rest, move) : rest
  })
}

export type Direction = 'up' | 'down' | 'left' | 'right'

function laneBeside(
  lanes: Lane[],
  lane: Lane,
  direction: 'left' | 'right',
  fits: (lane: Lane) => boolean,
): Lane | undefined {
  const at = lanes.indexOf(lane)
  return direction === 'left' ? lanes.slice(0, at).findLast(fits) : lanes.slice(at + 1).find(fits)
}

/** The card that an arrow key leads to. */
export function neighbourOf(lanes: Lane[], id: string, direction: Direction): Row | undefined {
  const found = locate(lanes, id)
  if (!found) return undefined
  const { lane, index } = found
  if (direction === 'up' || direction === 'down') return rowAt(lane, index + (direction === 'up' ? -1 : 1))
  const beside = laneBeside(lanes, lane, direction, ({ rows }) => rows.length > 0)
  return beside?.rows[Math.max(0, Math.min(index - lane.offset, beside.rows.length - 1))]
}

/** The ticket that a search names by its key or number. The worker puts it first in its lane. */
export function namedBy(lanes: Lane[], query: string): Row | undefined {
  const name = query.trim().replace(/^#/, '').toLowerCase()
  const isNamed = (row?: Row) => !!row && `-${row.key.toLowerCase()}`.endsWith(`-${name}`)
  return lanes.map((lane) => rowAt(lane, 0)).find(isNamed)
}

/** Where one step of the keyboard takes a card. Sideways it lands on top, where it can be seen. */
export function stepFrom(lanes: Lane[], id: string, direction: Direction): Place | undefined {
  const found = locate(lanes, id)
  if (!found) return undefined
  const { lane, index } = found
  if (direction === 'left' || direction === 'right') {
    const target = laneBeside(lanes, lane, direction, ({ unconfigured }) => !unconfigured)
    return target && { status: target.id, index: 0 }
  }
  const neighbour = rowAt(lane, index + (direction === 'up' ? -1 : 1))
  return neighbour && { status: lane.id, [direction === 'up' ? 'before_id' : 'after_id']: neighbour.id }
}

/** Lanes are read one by one, so a card that moves meanwhile can be in two. Its latest version counts. */
export function withEachCardOnce(lanes: Lane[]): Lane[] {
  const latest = new Map<string, Row>()
  for (const row of lanes.flatMap(({ rows }) => rows)) {
    if (row.updated_at >= (latest.get(row.id)?.updated_at ?? '')) latest.set(row.id, row)
  }
  return lanes.map((lane) => {
    const rows = lane.rows.filter((row) => latest.get(row.id) === row)
    const gone = lane.rows.length - rows.length
    return gone === 0 ? lane : { ...lane, rows, total: lane.total - gone }
  })
}
