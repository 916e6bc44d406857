import type { Api } from '../data/api'
import type { Reply } from '../data/model'
import { type Paged, usePagedQuery } from '../data/paged'
import { ownKey } from '../data/people'
import { useRereading } from '../data/rereading'
import { storedValue } from '../lib/stored'

export type Inbox = Reply<'board::inbox'>

// No event says that a ticket has become overdue.
const RECHECK_MS = 60_000

/** The latest landing with no person that the reader has put away in this browser. */
export const seenLanding = () => storedValue(ownKey('kanban:seen-landing'), '', 'shared')

const load = (api: Api, limit: number): Promise<Inbox> =>
  api.read('board::inbox', { limit, landed_since: seenLanding().get() || undefined })

// Only the board knows which changes matter here.
const isAffected = () => true

/** What waits on the person. */
export function useInbox(): Paged<Inbox> {
  const inbox = usePagedQuery(load, isAffected)
  useRereading(inbox.reload, RECHECK_MS)
  return inbox
}
