import { useEffect, useState } from 'react'
import { PERSON } from '../data/api'
import type { Info } from '../data/model'
import { useInfo, useRuntime } from '../data/runtime'
import type { Store } from '../lib/store'
import { useStore } from '../lib/store'
import { storedValue } from '../lib/stored'

const MOST_COUNTED = 99

/** The time of the newest entry that was shown in this board's feed; empty before the first visit. */
export const lastSeen = (info: Info | undefined): Store<string> =>
  storedValue(`kanban:seen:${info?.board_file}`, '')

/** How many entries by others have come since then. One read, and events after it. */
export function useUnseenCount(): number | string {
  const { api, live } = useRuntime()
  const info = useInfo()
  const seen = lastSeen(info)
  const since = useStore(seen)
  const [unseen, setUnseen] = useState({ since, ids: new Set<string>() })

  useEffect(() => {
    if (!info) return
    // Whatever happened before the first visit is not news.
    if (!since) {
      const begin = ([newest]: { at: string }[]) => seen.set(newest?.at ?? new Date(0).toISOString())
      api.feed({ latest: true, limit: 1 }).then(begin, () => {})
      return
    }
    const ids = new Set<string>()
    let current = true
    const count = (entries: { id: string }[]) => {
      if (!current || ids.size > MOST_COUNTED) return
      for (const { id } of entries) ids.add(id)
      setUnseen({ since, ids })
    }
    const stop = live.changes.listen(({ activity }) => {
      if (activity && activity.actor !== PERSON && activity.at > since) count([activity])
    })
    // The board reports a failure; a badge can do without.
    api.feed({ since, exclude_actor: PERSON, limit: MOST_COUNTED + 1 }).then(count, () => {})
    return () => {
      current = false
      stop()
    }
  }, [api, live, info, seen, since])

  const count = unseen.since === since ? unseen.ids.size : 0
  return count > MOST_COUNTED ? `${MOST_COUNTED}+` : count
}
