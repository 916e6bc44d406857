import { createContext, useContext } from 'react'
import { TICKET_PAGE } from '../console/pane'
import type { Host } from '../console/types'
import { Store, useStore } from '../lib/store'
import { type Api, createApi } from './api'
import { InfoQuery } from './info'
import { Live } from './live'
import type { Agent, Info } from './model'
import { Query } from './query'

type Shown = { id: string; status: string } | undefined

interface WantedCard {
  id: string
  status: string
  /** The end of its lane to look at, if the card is not among the rows that have been fetched. */
  end?: 'top' | 'bottom'
  focus?: boolean
}

/** What the pages, the form and the chat cards of one loaded script share. */
export interface Runtime {
  host: Host
  api: Api
  live: Live
  info: InfoQuery
  agents: Query<Agent[]>
  /** The ticket that a ticket pane shows, so that the board can mark its card. */
  shownTicket: Store<Shown>
  /** The card that a board should bring into view. Its lane does so, and clears this. */
  wantedCard: Store<WantedCard | undefined>
  mountedBoards: Store<number>
  /** Opens a ticket in its own pane. */
  openPane(id: string): void
}

export function createRuntime(host: Host): Runtime {
  const live = new Live(host.iii)
  const api = createApi(host.iii, live)
  return {
    host,
    api,
    live,
    info: new InfoQuery(api, live),
    agents: new Query(live, async () => (await api.read('agent::list', {})).agents),
    wantedCard: new Store<WantedCard | undefined>(undefined),
    shownTicket: new Store<Shown>(undefined),
    mountedBoards: new Store(0),
    openPane: (id) => host.panels?.open({ pageId: TICKET_PAGE, context: { id } }),
  }
}

export const RuntimeContext = createContext<Runtime | null>(null)

export function useRuntime(): Runtime {
  const runtime = useContext(RuntimeContext)
  if (!runtime) throw new Error('kanban components need a RuntimeContext')
  return runtime
}

export const useInfo = (): Info | undefined => useStore(useRuntime().info).data

/** Opens a ticket the way that fits the place where its link is drawn. */
export const OpenTicketContext = createContext<((id: string) => void) | undefined>(undefined)

export function useOpenTicket(): (id: string) => void {
  const { openPane } = useRuntime()
  return useContext(OpenTicketContext) ?? openPane
}
