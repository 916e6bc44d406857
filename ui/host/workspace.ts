import { BOARD_PAGE, TICKET_PAGE } from '../src/console/pane'
import type { PanelContext } from '../src/console/types'
import { isRecord } from '../src/lib/shapes'
import { Store } from '../src/lib/store'

export interface Workspace {
  /** The pages in view, from left to right. */
  pageIds: string[]
  /** The pane that was last asked for. A small window shows only this one. */
  front: { pageId: string }
  /** As in the console, contexts are never cleared: each mount gets the last one again. */
  contexts: Record<string, PanelContext>
  ticket?: string
}

export const workspace = new Store<Workspace>({ pageIds: [], front: { pageId: BOARD_PAGE }, contexts: {} })

let opens = 0

function show(pageIds: string[], pageId: string, ticket?: string, context?: unknown): void {
  const { contexts } = workspace.get()
  const given = context === undefined ? {} : { [pageId]: { id: ++opens, pageId, context } }
  workspace.set({ pageIds, front: { pageId }, contexts: { ...contexts, ...given }, ticket })
  document.title = ticket ? `${ticket} · Kanban` : 'Kanban'
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}

/** Shows what the address names: `#/`, `#/ticket/<key>`, or one page alone as `#/worker/kanban/<page>`. */
export function followAddress(): void {
  const ticket = location.hash.match(/^#\/ticket\/([^/]+)/)?.[1]
  const alone = location.hash.match(/^#\/worker\/kanban\/(kanban-(?:board|ticket))$/)?.[1]
  if (ticket) show([BOARD_PAGE, TICKET_PAGE], TICKET_PAGE, decoded(ticket), { id: decoded(ticket) })
  else show([alone ?? BOARD_PAGE], alone ?? BOARD_PAGE)
}

function goTo(hash: string): void {
  if (hash !== location.hash) history.pushState(null, '', hash)
  followAddress()
}

export const closeTicket = (): void => goTo('#/')

export function openPage(pageId: string, context: unknown = null): void {
  if (pageId === TICKET_PAGE && isRecord(context) && typeof context.id === 'string') {
    goTo(`#/ticket/${encodeURIComponent(context.id)}`)
    return
  }
  if (!workspace.get().pageIds.includes(pageId))
    goTo(pageId === BOARD_PAGE ? '#/' : `#/worker/kanban/${pageId}`)
  const { pageIds, ticket } = workspace.get()
  show(pageIds, pageId, ticket, context)
}
