import { useEffect, useMemo } from 'react'
import type { Reply } from '../data/model'
import { type Loaded, Query } from '../data/query'
import { useRuntime } from '../data/runtime'
import { useStore } from '../lib/store'

export type Runs = Reply<'board::inbox'>['runs']
export type Runner = Runs['runners'][number]
export type Listed = Reply<'runner::list'>

/** Calls `reload` while the page is in view. What a run reports of itself comes with no event. */
export function useRereading(reload: () => unknown, everyMs?: number): void {
  const { live } = useRuntime()
  useEffect(() => {
    if (!everyMs) return
    const reread = () => document.hidden || live.isOffline() || reload()
    const timer = setInterval(reread, everyMs)
    document.addEventListener('visibilitychange', reread)
    return () => {
      clearInterval(timer)
      document.removeEventListener('visibilitychange', reread)
    }
  }, [live, reload, everyMs])
}

export function useRuns(): { state: Loaded<Listed>; reload(): Promise<void> } {
  const { api, live } = useRuntime()
  const query = useMemo(() => new Query(live, () => api.read('runner::list', {})), [api, live])
  useRereading(query.reload, 1000)
  return { state: useStore(query), reload: query.reload }
}
