/** Runs `task` one at a time. Calls made during a run share the next one. */
export function coalesce(task: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined
  let queued: Promise<void> | undefined
  const start = (): Promise<void> => {
    queued = undefined
    running = task().finally(() => {
      running = undefined
    })
    return running
  }
  return () => {
    if (running) queued ??= running.then(start)
    return queued ?? start()
  }
}

const BURST_MS = 120

/** Runs `task` once for a burst of calls, shortly after the first. */
export function batched(task: () => void): () => void {
  let due = false
  return () => {
    if (due) return
    due = true
    setTimeout(() => {
      due = false
      task()
    }, BURST_MS)
  }
}
