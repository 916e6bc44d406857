import { useMemo } from 'react'
import { useStore } from '../lib/store'
import type { Api } from './api'
import type { ChangeEvent } from './model'
import { type Loaded, Query } from './query'
import { useRuntime } from './runtime'

const PAGE = 100

export interface Paged<T> {
  state: Loaded<T>
  reload(): Promise<void>
  more(): void
}

/** A live list that grows a page at a time. Both functions must keep their identity. */
export function usePagedQuery<T>(
  load: (api: Api, limit: number) => Promise<T>,
  isAffected: (event: ChangeEvent, data: T) => boolean,
): Paged<T> {
  const { api, live } = useRuntime()
  const { query, more } = useMemo(() => {
    let limit = PAGE
    const query = new Query(live, () => load(api, limit), isAffected)
    const more = () => {
      limit += PAGE
      query.reload()
    }
    return { query, more }
  }, [api, live, load, isAffected])
  return { state: useStore(query), reload: query.reload, more }
}
