import { History } from 'lucide-react'
import { useEffect, useState } from 'react'
import { Button } from '../components/Button'
import { Empty, Loading } from '../components/feedback'
import { Section } from '../components/Section'
import type { Api } from '../data/api'
import type { FeedEntry, Info } from '../data/model'
import { usePagedQuery } from '../data/paged'
import { FeedEntries } from './FeedEntries'
import { lastSeen } from './visits'

async function load(api: Api, limit: number): Promise<{ entries: FeedEntry[]; full: boolean }> {
  const entries = await api.feed({ latest: true, limit })
  return { entries: entries.toReversed(), full: entries.length >= limit }
}

const always = () => true

/** The whole board's timeline, newest first, split at the last visit. */
export function FeedView({ info }: { info: Info }) {
  const { state, reload, more } = usePagedQuery(load, always)
  const seen = lastSeen(info)
  const [lastVisit] = useState(seen.get)
  const newest = state.data?.entries[0]?.at

  useEffect(() => {
    const markSeen = () => newest && !document.hidden && seen.set(newest)
    markSeen()
    document.addEventListener('visibilitychange', markSeen)
    return () => document.removeEventListener('visibilitychange', markSeen)
  }, [newest, seen])

  return (
    <Loading state={state} what="the activity" onRetry={reload}>
      {({ entries, full }) => {
        if (entries.length === 0) {
          return (
            <Empty icon={History} title="Nothing has happened yet">
              Every change and comment on the board is listed here.
            </Empty>
          )
        }
        const fresh = entries.filter(({ at }) => lastVisit && at > lastVisit)
        const earlier = entries.slice(fresh.length)
        return (
          <div className="kb-sheet">
            <Section title="Since your last visit" count={fresh.length || undefined}>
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
            {full && <Button onClick={more}>Show earlier</Button>}
          </div>
        )
      }}
    </Loading>
  )
}
