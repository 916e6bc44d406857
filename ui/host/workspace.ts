// The router: only this file reads or writes the address and the browser's history.
import { BOARD_PAGE, TICKET_PAGE } from '../src/console/pane'
import type { PanelContext } from '../src/console/types'
import { isRecord } from '../src/lib/shapes'
import { Store } from '../src/lib/store'
import { logIn } from './login'
import { hashOf, pagesOf, type Route, routeOf } from './route'

interface Workspace {
  route: Route
  /** The pane that was last asked for, and has the focus. A small window shows only this one. */
  front: { pageId: string }
  /** As in the console, contexts are never cleared: each mount gets the last one again. */
  contexts: Record<string, PanelContext>
}

export const workspace = new Store<Workspace>({
  route: { params: {} },
  front: { pageId: BOARD_PAGE },
  contexts: {},
})

let opens = 0

function bringForward(pageId: string, context?: unknown, route = workspace.get().route): void {
  const given = context === undefined ? {} : { [pageId]: { id: ++opens, pageId, context } }
  workspace.set({ route, front: { pageId }, contexts: { ...workspace.get().contexts, ...given } })
}

function show(route: Route): void {
  const before = workspace.get()
  if (route.ticket === before.route.ticket && route.alone === before.route.alone)
    workspace.set({ ...before, route })
  else if (route.ticket) bringForward(TICKET_PAGE, { id: route.ticket }, route)
  else bringForward(route.alone ?? BOARD_PAGE, undefined, route)
}

export function followAddress(): void {
  const {
    params: { login: code, ...params },
    ...place
  } = routeOf(location.hash)
  const route = { ...place, params }
  if (code !== undefined) {
    // The code must not stay where it can be copied, bookmarked or gone back to.
    history.replaceState(null, '', hashOf(route))
    logIn(code)
  }
  show(route)
}

function goTo(route: Route, replace = false): void {
  const { route: before } = workspace.get()
  const hash = hashOf(route)
  if (hash === hashOf(before)) return
  // Back closes a dialog, but must not open it again. Its step is left spare, for the next one to take.
  const spare = !!before.params.dialog && !route.params.dialog
  try {
    history[replace || spare || history.state?.spare ? 'replaceState' : 'pushState']({ spare }, '', hash)
  } catch {
    // Browsers limit how often the address may change. It catches up with the next change.
  }
  show(routeOf(hash))
}

export function setParams(changes: Route['params'], replace?: boolean): void {
  const { route } = workspace.get()
  goTo({ ...route, params: { ...route.params, ...changes } }, replace)
}

export const closeTicket = (): void => goTo({ params: workspace.get().route.params })

export function openPage(pageId: string, context: unknown = null): void {
  const { route } = workspace.get()
  const { params } = route
  if (pageId === TICKET_PAGE && isRecord(context) && typeof context.id === 'string') {
    goTo({ ticket: context.id, params })
  } else if (!pagesOf(route).includes(pageId)) {
    goTo({ alone: pageId === BOARD_PAGE ? undefined : pageId, params })
  }
  bringForward(pageId, context)
}
