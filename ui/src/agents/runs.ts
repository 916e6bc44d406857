import { useMemo } from 'react'
import type { Reply } from '../data/model'
import { type Loaded, Query } from '../data/query'
import { useRereading } from '../data/rereading'
import { useRuntime } from '../data/runtime'
import { useStore } from '../lib/store'

export type Runs = Reply<'board::inbox'>['runs']
export type Runner = Runs['runners'][number]
export type Listed = Reply<'runner::list'>

export function useRuns(): { state: Loaded<Listed>; reload(): Promise<void> } {
  const { api, live } = useRuntime()
  const query = useMemo(() => new Query(live, () => api.read('runner::list', {})), [api, live])
  // What a run reports of itself comes with no event.
  useRereading(query.reload, 1000)
  return { state: useStore(query), reload: query.reload }
}
