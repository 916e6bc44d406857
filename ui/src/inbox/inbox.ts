import { useCallback } from 'react'
import type { Api } from '../data/api'
import { type ChangeEvent, changeOf, type Decision, type TicketList } from '../data/model'
import { type Paged, usePagedQuery } from '../data/paged'
import { useInfo } from '../data/runtime'

export interface Inbox {
  decisions: Decision[]
  review: TicketList
  stalled: TicketList
}

const NONE: TicketList = { tickets: [], total: 0 }

export const inboxCount = (inbox: Inbox | undefined): number | undefined =>
  inbox && inbox.decisions.length + inbox.review.total + inbox.stalled.total

/** What waits on the person: open decisions, tickets in review, and stalled work. */
export function useInbox(): Paged<Inbox> {
  const status = useInfo()?.review_status
  const load = useCallback(
    async (api: Api, limit: number): Promise<Inbox> => {
      const [decisions, review, stalled] = await Promise.all([
        api.openDecisions(),
        status ? api.list({ status, limit }) : NONE,
        api.list({ stalled: true, limit }),
      ])
      return { decisions, review, stalled }
    },
    [status],
  )
  const isAffected = useCallback(
    (event: ChangeEvent, { decisions, review, stalled }: Inbox): boolean => {
      const { ticket } = event
      const belongs = ticket.waiting || ticket.stalled || ticket.status === status
      const listed = [...review.tickets, ...stalled.tickets].some(({ id }) => id === ticket.id)
      const asked = decisions.some(({ ticket_id }) => ticket_id === ticket.id)
      return belongs || listed || asked || changeOf(event, 'status')?.from === status
    },
    [status],
  )
  return usePagedQuery(load, isAffected)
}
