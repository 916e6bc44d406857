import { useState } from 'react'
import { isAgentRunning, type Ticket } from '../data/model'
import { useInfo } from '../data/runtime'

/** The version of a ticket's work that is on the screen. In review, only the reader changes it. */
export interface Reading {
  head?: string
  isInReview: boolean
  hasMoved: boolean
  catchUp(): void
  /** For a verdict, which the board then refuses if that is no longer the head. */
  asSeen<T extends Pick<Ticket, 'work'>>(ticket: T): T
}

/** With `acrossRounds`, a head stays also while someone else has the work redone. */
export function useReading(ticket?: Ticket, { acrossRounds = false } = {}): Reading {
  const info = useInfo()
  const latest = ticket?.work?.head ?? undefined
  const isInReview = !!ticket && !ticket.deleted_at && ticket.status === info?.review_status
  const isOffered = isInReview && !isAgentRunning(ticket)
  const [held, hold] = useState<string>()
  const isHeld = isOffered || (acrossRounds && held !== undefined)
  const head = (isHeld && held) || latest
  if (held !== (isHeld ? head : undefined)) hold(isHeld ? head : undefined)
  return {
    head,
    isInReview,
    hasMoved: isOffered && head !== latest,
    catchUp: () => hold(latest),
    asSeen: (seen) => (seen.work ? { ...seen, work: { ...seen.work, head } } : seen),
  }
}
