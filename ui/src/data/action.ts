import { useContext, useRef, useState } from 'react'
import { Store, useStore } from '../lib/store'
import { explain, explainFor } from './failures'
import type { Row } from './model'
import { RuntimeContext } from './runtime'

// The host page's own dialogs have no runtime.
const NEVER = new Store(0)

export interface Failure {
  error?: string
  /** Takes a rejection, or the words to show. */
  fail(error: unknown): void
  clear(): void
}

/** A failure in a person's words, shown until the board recovers or `subject`, what it was about, changes. */
export function useFailure(subject?: unknown): Failure {
  const recoveries = useStore(useContext(RuntimeContext)?.live.recoveries ?? NEVER)
  const [failure, setFailure] = useState<{ error: string; about?: string }>()
  const about = JSON.stringify([subject, recoveries])
  // The subject is taken as it is drawn with the failure, since a refusal often changes it.
  if (failure && failure.about !== about) setFailure(failure.about ? undefined : { ...failure, about })
  const [setters] = useState(() => ({
    fail: (error: unknown) => setFailure({ error: typeof error === 'string' ? error : explain(error) }),
    clear: () => setFailure(undefined),
  }))
  return { error: failure?.error, ...setters }
}

interface Action {
  busy: boolean
  error?: string
  /** Resolves to whether `work` succeeded. A run during another one is ignored. */
  run(work: () => Promise<unknown>): Promise<boolean>
}

/** The state of something that the person asks for and that can fail. */
export function useAction(subject?: unknown): Action {
  const { error, fail, clear } = useFailure(subject)
  const [busy, setBusy] = useState(false)
  const running = useRef(false)
  const run = async (work: () => Promise<unknown>): Promise<boolean> => {
    if (running.current) return false
    running.current = true
    setBusy(true)
    clear()
    try {
      await work()
      return true
    } catch (failure) {
      fail(failure)
      return false
    } finally {
      running.current = false
      setBusy(false)
    }
  }
  return { busy, error, run }
}

export interface RowAction {
  failure: Failure
  /** `verb` is what `work` does to the ticket, such as "released". */
  run(row: Pick<Row, 'id' | 'key'>, verb: string, work: () => Promise<unknown>): Promise<void>
  reload(): Promise<void>
}

/** The same for the buttons that each ticket of a list has. */
export function useRowAction(reload: () => Promise<void>): RowAction {
  const failure = useFailure()
  const [running] = useState(() => new Set<string>())
  const run: RowAction['run'] = async ({ id, key }, verb, work) => {
    if (running.has(id)) return
    running.add(id)
    failure.clear()
    await work().catch((error) => failure.fail(explainFor(key, verb, error)))
    await reload()
    running.delete(id)
  }
  return { failure, run, reload }
}
