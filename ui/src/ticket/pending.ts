import { useRef, useState } from 'react'
import { messageOf } from '../lib/shapes'

export interface Pending<T> {
  /** Values that were chosen and are not yet saved, by name. */
  values: Record<string, T>
  error?: string
  save(name: string, value: T, write: () => Promise<unknown>): void
}

/** For controls that save at once: shows each choice straight away, and sends them in order. */
export function usePending<T>(): Pending<T> {
  const [choices, setChoices] = useState<[string, T][]>([])
  const [error, setError] = useState<string>()
  const queue = useRef<Promise<unknown>>(Promise.resolve())
  const save = (name: string, value: T, write: () => Promise<unknown>) => {
    const choice: [string, T] = [name, value]
    setError(undefined)
    setChoices((all) => [...all, choice])
    queue.current = queue.current
      .then(write)
      .catch((failure) => setError(messageOf(failure)))
      .finally(() => setChoices((all) => all.filter((other) => other !== choice)))
  }
  return { values: Object.fromEntries(choices), error, save }
}
