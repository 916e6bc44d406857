// A time alone cannot say what has been seen: `git pull` and imports bring entries with older stamps.
import type { Api } from '../data/api'
import type { Entry } from '../data/model'

/** So many of the latest entries are told apart by their ids. */
const REMEMBERED = 2000

/** What the feed held when it was last seen. */
export interface Seen {
  /** The time of its newest entry. */
  at: string
  /** `ids` are those of all its entries after this time. */
  floor: string
  ids: string[]
}

type Reader = Pick<Api, 'read'>

const DAWN = new Date(0).toISOString()

const shortId = ({ id }: Entry): string => id.slice(-8)

export async function countSince({ read }: Reader, since: string): Promise<number> {
  return (await read('activity::feed', { since, limit: 1, include_total: true })).total ?? 0
}

/** The feed as it is now, all seen, or seen as far as `upTo`. */
export async function readSeen({ read }: Reader, upTo?: string): Promise<Seen> {
  const { activity, more } = await read('activity::feed', { latest: true, limit: REMEMBERED })
  const at = upTo ?? activity.at(-1)?.at ?? DAWN
  const oldest = (more && activity[0]?.at) || DAWN
  const floor = [oldest, at].sort()[0] ?? DAWN
  return { at, floor, ids: activity.filter((entry) => entry.at > floor && entry.at <= at).map(shortId) }
}

/** `seen` once these entries have been seen as well. Too many to remember give nothing. */
export function withSeen(seen: Seen, entries: Entry[]): Seen | undefined {
  const known = new Set(seen.ids)
  const added = entries.filter((entry) => entry.at > seen.floor && !known.has(shortId(entry)))
  if (added.length === 0) return seen
  const at =
    [seen, ...added]
      .map((one) => one.at)
      .sort()
      .at(-1) ?? seen.at
  const ids = [...seen.ids, ...added.map(shortId)]
  return ids.length > 2 * REMEMBERED ? undefined : { at, floor: seen.floor, ids }
}

const lastFound = new WeakMap<Seen, { count: number; late: Entry[] }>()

/** The entries that have come since `seen` with stamps from before it, oldest first. */
export async function lateSince(api: Reader, seen: Seen): Promise<Entry[]> {
  // Counted rather than told by a cursor's `reset`, which an import does not set.
  const newer = await countSince(api, seen.at)
  const count = (await countSince(api, seen.floor)) - newer
  if (count === seen.ids.length || count <= 0) return []
  const found = lastFound.get(seen)
  if (found?.count === count) return found.late
  const { activity } = await api.read('activity::feed', {
    since: seen.floor,
    limit: Math.min(count, 3 * REMEMBERED),
  })
  const known = new Set(seen.ids)
  const late = activity.filter((entry) => entry.at <= seen.at && !known.has(shortId(entry)))
  lastFound.set(seen, { count, late })
  return late
}
