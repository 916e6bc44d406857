import type { ComponentType } from 'react'
import type {
  Command,
  ConfigFormProps,
  Dispose,
  MentionRenderer,
  Page,
  PaletteSource,
} from '../src/console/types'
import { Store } from '../src/lib/store'
import { HttpClient } from './client'

/** The registrations of one kind, newest first. */
class Slot<T> extends Store<T[]> {
  constructor() {
    super([])
  }

  add(entry: T): Dispose {
    this.set([entry, ...this.get()])
    return () => this.set(this.get().filter((other) => other !== entry))
  }
}

interface CommandSet {
  pageId: string
  commands: Command[]
  /** Only the keys of a mounted page work, and only inside its pane. */
  mounted: boolean
}

export const client = new HttpClient()

export const slots = {
  pages: new Slot<Page>(),
  forms: new Slot<{ id: string; Form: ComponentType<ConfigFormProps> }>(),
  commands: new Slot<CommandSet>(),
  sources: new Slot<PaletteSource>(),
  mentions: new Slot<MentionRenderer>(),
}

/** With `?observers`, the page plays the console of iii 0.26. */
export const OBSERVERS = new URLSearchParams(location.search).has('observers')
