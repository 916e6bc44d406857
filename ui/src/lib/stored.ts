import { Store, useStore } from './store'

/** How long a value lasts: as long as the browser's profile, or as its tab. */
type Lifetime = 'browser' | 'tab'

const values = new Map<string, unknown>()
const storageFor = (lifetime: Lifetime): Storage => (lifetime === 'tab' ? sessionStorage : localStorage)

function read<T>(key: string, initial: T, lifetime: Lifetime): T {
  try {
    const text = storageFor(lifetime).getItem(key)
    if (text === null) return initial
    return typeof initial === 'string' ? (text as T) : JSON.parse(text)
  } catch {
    return initial
  }
}

const encode = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value))

/** A value kept outside React, because the console unmounts every pane that is not in view. */
export function storedValue<T>(key: string, initial: T, lifetime: Lifetime = 'browser'): Store<T> {
  if (values.has(key)) return values.get(key) as Store<T>
  const store = new Store(read(key, initial, lifetime))
  let written = encode(store.get())
  store.subscribe(() => {
    const text = encode(store.get())
    try {
      const storage = storageFor(lifetime)
      if (text !== encode(initial)) storage.setItem(key, text)
      // Another tab may have saved its own draft under this key since.
      else if (storage.getItem(key) === written) storage.removeItem(key)
    } catch {
      // Storage is full or switched off: the value lives on in memory.
    }
    written = text
  })
  values.set(key, store)
  return store
}

export function useStored<T>(key: string, initial: T, lifetime?: Lifetime): [T, (value: T) => void] {
  const store = storedValue(key, initial, lifetime)
  return [useStore(store), store.set]
}
