import { isRecord, isSame, mapTexts } from './shapes'
import { Store, useStore } from './store'

/** Who has a value: one tab, each tab of the browser from when it opens, or all of them as it changes. */
type Reach = 'tab' | 'browser' | 'shared'

const encode = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value))

/** A value kept outside React, because the console unmounts every pane that is not in view. */
export class Stored<T> extends Store<T> {
  /** What the storage held when it was last read or written. */
  private known: string | null = null

  constructor(
    private readonly key: string,
    private readonly initial: T,
    readonly reach: Reach,
  ) {
    super(initial)
    this.read()
    this.subscribe(() => this.write())
  }

  /** Changes the newest value, which another tab may have stored a moment ago. */
  readonly update = (change: (value: T) => T): void => {
    if (this.reach === 'shared') this.read()
    this.set(change(this.get()))
  }

  rewriteTexts(rewrite: (text: string) => string): void {
    if (this.reach === 'shared') this.read()
    const next = mapTexts(this.get(), rewrite)
    if (!isSame(next, this.get())) this.set(next)
  }

  read(): void {
    try {
      const text = this.storage().getItem(this.key)
      if (text === this.known) return
      this.known = text
      this.set(text === null ? this.initial : typeof this.initial === 'string' ? text : JSON.parse(text))
    } catch {
      // Storage is switched off, or holds something else under this key.
    }
  }

  private write(): void {
    const encoded = encode(this.get())
    const text = encoded === encode(this.initial) ? null : encoded
    // What came from another tab is not sent back, where it could undo the next keystroke.
    if (this.reach === 'shared' && text === this.known) return
    try {
      if (text === null) this.storage().removeItem(this.key)
      else this.storage().setItem(this.key, text)
      this.known = text
    } catch {
      // Storage is full or switched off: the value lives on in memory.
    }
  }

  private storage(): Storage {
    return this.reach === 'tab' ? sessionStorage : localStorage
  }
}

const values = new Map<string, Pick<Stored<unknown>, 'reach' | 'read' | 'rewriteTexts'>>()

addEventListener('storage', ({ key }) => {
  const value = values.get(key ?? '')
  if (value?.reach === 'shared') value.read()
})

export function storedValue<T>(key: string, initial: T, reach: Reach = 'browser'): Stored<T> {
  if (!values.has(key)) values.set(key, new Stored(key, initial, reach))
  return values.get(key) as Stored<T>
}

function decode(text: string): unknown {
  try {
    const value = JSON.parse(text)
    return isRecord(value) ? value : text
  } catch {
    return text
  }
}

/** Rewrites the texts of every value whose key starts with `prefix`, also of those that this tab has not opened. */
export function rewriteStored(prefix: string, rewrite: (text: string) => string): void {
  for (const [key, value] of values) if (key.startsWith(prefix)) value.rewriteTexts(rewrite)
  try {
    for (const key of Object.keys(localStorage)) {
      if (!key.startsWith(prefix) || values.has(key)) continue
      const value = decode(localStorage.getItem(key) ?? '')
      const next = mapTexts(value, rewrite)
      if (!isSame(next, value)) localStorage.setItem(key, encode(next))
    }
  } catch {
    // Storage is switched off, and holds nothing.
  }
}

export function useStored<T>(key: string, initial: T, reach?: Reach): [T, (value: T) => void] {
  const store = storedValue(key, initial, reach)
  return [useStore(store), store.set]
}
