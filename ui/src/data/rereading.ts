import { useEffect } from 'react'
import { useRuntime } from './runtime'

/** Calls `reload` while the page is in view, for what changes with no event. */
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
