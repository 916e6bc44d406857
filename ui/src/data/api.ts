import type { Client } from '../console/types'
import { codeOf, isRefusal } from './failures'
import type { Live } from './live'
import type { Board, FunctionName, Reply, Request, TicketList } from './model'
import { createWrites } from './writes'

// The console's default is five minutes.
const TIMEOUT_MS = 15_000
const FILE_TIMEOUT_MS = 60_000

export type Call = <Name extends FunctionName>(name: Name, request: Request<Name>) => Promise<Reply<Name>>

export function createApi(client: Client, live: Live) {
  const call: Call = (name, request) =>
    client.trigger(`kanban::${name}`, request, {
      timeoutMs: name.startsWith('attachment::') ? FILE_TIMEOUT_MS : TIMEOUT_MS,
    })

  const read: Call = (name, request) =>
    call(name, request).catch((error) => {
      if (!isRefusal(error) || codeOf(error) === 'BOARD_UNAVAILABLE') live.noteTrouble(error.message)
      throw error
    })

  /** A ticket without its history. */
  const ticket = (id: string) => read('ticket::get', { id, include_activity: false, last_comments: 1 })

  return {
    read,
    ticket,
    board: (request: Omit<Request<'board::get'>, 'compact'>) => read('board::get', request) as Promise<Board>,
    list: (request: Omit<Request<'ticket::list'>, 'compact'>) =>
      read('ticket::list', request) as Promise<TicketList>,
    search: async (query: string) => (await read('mention::search', { query })).items,
    ...createWrites(call, read, ticket, live),
  }
}

export type Api = ReturnType<typeof createApi>
