import { History } from 'lucide-react'
import { useCallback, useEffect, useLayoutEffect } from 'react'
import { Button } from '../components/Button'
import { Empty, Loading, Skeleton } from '../components/feedback'
import { Scroller } from '../components/Scroller'
import { Section } from '../components/Section'
import type { Api } from '../data/api'
import type { Info } from '../data/model'
import { usePagedQuery } from '../data/paged'
import { useRuntime } from '../data/runtime'
import { useStore } from '../lib/store'
import { FeedEntries } from './FeedEntries'
import { countSince, lateSince, readSeen, type Seen, withSeen } from './unseen'
import { lastSeen, splitOf } from './visits'

async function loadFeed(api: Api, limit: number, split: Seen) {
  const [{ activity }, late] = await Promise.all([
    api.read('activity::feed', { latest: true, limit }),
    lateSince(api, split),
  ])
  const entries = activity.toReversed()
  const newer = entries.filter(({ at }) => at > split.at)
  const newerTotal = newer.length >= limit ? await countSince(api, split.at) : newer.length
  const lateIds = new Set(late.map(({ id }) => id))
  return {
    fresh: [...newer, ...late.toReversed()].slice(0, limit),
    freshTotal: newerTotal + late.length,
    earlier: entries.filter(({ id, at }) => at <= split.at && !lateIds.has(id)),
    full: entries.length >= limit,
    late,
  }
}

const always = () => true

/** The whole board's timeline, newest first, split at the last visit. */
export function FeedView({ info }: { info: Info }) {
  const seen = useStore(lastSeen(info))
  const splits = splitOf(info)
  const split = useStore(splits) ?? seen
  useLayoutEffect(() => splits.set(split), [splits, split])
  if (!split) return <Skeleton />
  return <Feed info={info} split={split} />
}

function Feed({ info, split }: { info: Info; split: Seen }) {
  const { api } = useRuntime()
  const store = lastSeen(info)
  const seen = useStore(store) ?? split
  const load = useCallback((api: Api, limit: number) => loadFeed(api, limit, split), [split])
  const { state, reload, more } = usePagedQuery(load, always)
  const { fresh, freshTotal = 0, late = [] } = state.data ?? {}
  // Entries count as seen only when the list has all that were not.
  const listed = new Set(fresh?.map(({ id }) => id))
  const skipsSome =
    !!fresh &&
    freshTotal > fresh.length &&
    ((fresh.at(-1)?.at ?? '') > seen.at ||
      withSeen(
        seen,
        late.filter(({ id }) => !listed.has(id)),
      ) !== seen)

  // If this fails the entries stay unseen, which is true enough.
  const markAllSeen = useCallback(() => readSeen(api).then(store.set, () => {}), [api, store])
  useEffect(() => {
    if (!fresh || skipsSome) return
    const markSeen = () => {
      if (document.hidden) return
      const next = withSeen(store.get() ?? split, fresh)
      if (!next) markAllSeen()
      else if (next !== store.get()) store.set(next)
    }
    markSeen()
    document.addEventListener('visibilitychange', markSeen)
    return () => document.removeEventListener('visibilitychange', markSeen)
  }, [fresh, skipsSome, store, split, markAllSeen])

  const markAll = skipsSome && (
    <Button variant="ghost" onClick={markAllSeen}>
      Mark all as seen
    </Button>
  )
  return (
    <Loading state={state} what="the activity" onRetry={reload}>
      {({ fresh, earlier, full, freshTotal }) => {
        if (fresh.length + earlier.length === 0) {
          return (
            <Empty icon={History} title="Nothing has happened yet">
              Every change and comment on the board is listed here.
            </Empty>
          )
        }
        const unlisted = freshTotal - fresh.length
        return (
          <Scroller name={`feed since ${split.at}`}>
            <Section title="Since your last visit" count={freshTotal || undefined} action={markAll}>
              {fresh.length > 0 ? (
                <FeedEntries entries={fresh} />
              ) : (
                <p className="kb-faint">You are up to date.</p>
              )}
            </Section>
            {earlier.length > 0 && (
              <Section title="Earlier">
                <FeedEntries entries={earlier} />
              </Section>
            )}
            {full && (
              <Button onClick={more}>Show earlier{unlisted > 0 && ` (${unlisted} more are new)`}</Button>
            )}
          </Scroller>
        )
      }}
    </Loading>
  )
}
