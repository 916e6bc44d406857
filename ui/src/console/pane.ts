import { createContext, useContext, useEffect, useLayoutEffect, useMemo } from 'react'
import { useLatest } from '../lib/hooks'
import { isRecord } from '../lib/shapes'
import { storedValue } from '../lib/stored'
import type { Command, PageProps } from './types'

export const BOARD_PAGE = 'kanban-board'
export const TICKET_PAGE = 'kanban-ticket'

/** The render props of the pane that a component is drawn in. */
export const PaneContext = createContext<PageProps>({ panelSide: 'left', tabId: '' })

export function usePaneId(): string {
  const { paneId, tabId } = useContext(PaneContext)
  return paneId || tabId
}

/** Lists palette rows while mounted. Handlers may change on every render without registering again. */
export function useCommands(rows: Command[]): void {
  const { commands } = useContext(PaneContext)
  const latest = useLatest(rows)
  const ids = rows.map((row) => row.id).join()
  useEffect(() => {
    if (!ids) return
    const find = (id: string) => latest.current.find((row) => row.id === id)
    return commands?.register(latest.current.map((row) => ({ ...row, run: () => find(row.id)?.run() })))
  }, [commands, ids, latest])
}

/** Acts once on each `panels.open`, though the console replays the last context on every mount. */
export function usePanelContext(browserId: string, act: (context: Record<string, unknown>) => void): void {
  const { panelContext } = useContext(PaneContext)
  const paneId = usePaneId()
  const latest = useLatest(act)
  useLayoutEffect(() => {
    if (!panelContext) return
    const handled = storedValue(`kanban:context:${panelContext.pageId}:${paneId}`, '', 'tab')
    const stamp = `${browserId}:${panelContext.id}`
    if (handled.get() === stamp) return
    handled.set(stamp)
    if (isRecord(panelContext.context)) latest.current(panelContext.context)
  }, [browserId, paneId, panelContext, latest])
}

const unsavedByPane = new Map<string, Set<object>>()

/** Makes the console ask before it closes this pane, while any of its fields holds unsaved text. */
export function useUnsaved(unsaved: boolean): void {
  const setDirty = useLatest(useContext(PaneContext).setDirty)
  const paneId = usePaneId()
  const field = useMemo(() => ({}), [])
  useEffect(() => {
    if (!unsaved) return
    const fields = unsavedByPane.get(paneId) ?? new Set()
    unsavedByPane.set(paneId, fields.add(field))
    setDirty.current?.('Unsaved text')
    return () => {
      fields.delete(field)
      if (fields.size === 0) setDirty.current?.(false)
    }
  }, [unsaved, paneId, field, setDirty])
}
