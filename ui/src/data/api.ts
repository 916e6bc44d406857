import type { Client, ConnectionState } from '../console/types'
import type { Store } from '../lib/store'
import type { Agent, Board, Decision, FeedEntry, Info, Row, SearchHit, Ticket, TicketList } from './model'

/** The actor of everything done in the pages. */
export const PERSON = 'user'

// The console's default is five minutes.
const TIMEOUT_MS = 15_000

export const isOffline = (state: ConnectionState): boolean => state !== 'connected' && state !== 'connecting'

export function createApi(client: Client, connection: Store<ConnectionState>) {
  const call = <T>(name: string, payload: object = {}): Promise<T> =>
    client.trigger<T>(`kanban::${name}`, payload, { timeoutMs: TIMEOUT_MS })

  // A write queued while offline could land long after it was reported as failed.
  const write = <T = Row>(name: string, payload: object, who: 'actor' | 'author' = 'actor'): Promise<T> =>
    isOffline(connection.get())
      ? Promise.reject(new Error('There is no connection to the board.'))
      : call<T>(name, { ...payload, [who]: PERSON, ticket: 'summary' })

  return {
    info: () => call<Info>('config::info'),
    agents: async () => (await call<{ agents: Agent[] }>('agent::list')).agents,
    board: (request: object) => call<Board>('board::get', request),
    list: (request: object) => call<TicketList>('ticket::list', request),
    ticket: (id: string) => call<Ticket>('ticket::get', { id }),
    search: async (query: string) => (await call<{ items: SearchHit[] }>('mention::search', { query })).items,
    feed: async (request: object) =>
      (await call<{ activity: FeedEntry[] }>('activity::feed', request)).activity,
    openDecisions: async () =>
      (await call<{ decisions: Decision[] }>('decision::list', { open: true })).decisions,

    create: (fields: object) => write('ticket::create', fields),
    update: (id: string, fields: object) => write('ticket::update', { id, ...fields }),
    move: (id: string, place: object) => write('ticket::move', { id, ...place }),
    remove: (id: string) => write('ticket::delete', { id }),
    restore: (id: string) => write('ticket::restore', { id }),
    unclaim: (id: string, claim_id?: string) => write<unknown>('ticket::unclaim', { id, claim_id }),
    comment: (ticket_id: string, fields: object) =>
      write<unknown>('comment::create', { ticket_id, ...fields }, 'author'),
    answer: (id: string, answer: { choice?: string; text?: string }) =>
      write<unknown>('decision::answer', { id, ...answer }, 'author'),
  }
}

export type Api = ReturnType<typeof createApi>
