import { usePaneId } from '../console/pane'
import { Store } from '../lib/store'
import { storedValue } from '../lib/stored'
import type { Applied } from './bulk'

export interface Selection {
  ids: ReadonlySet<string>
  /** The line that the keys act on. */
  cursor?: string
  /** Where a range starts, and what was selected before the range was drawn. */
  anchor?: { id: string; ids: ReadonlySet<string> }
}

const blank = (paneId: string) => ({
  selection: new Store<Selection>({ ids: new Set() }),
  lastEdit: storedValue<Applied | null>(`kanban:last-edit:${paneId}`, null, 'tab'),
})

const byPane = new Map<string, ReturnType<typeof blank>>()

/** Kept outside React, so that the selection and Undo are still there after a look at a ticket. */
export function useListState(): ReturnType<typeof blank> {
  const paneId = usePaneId()
  const state = byPane.get(paneId) ?? blank(paneId)
  byPane.set(paneId, state)
  return state
}
