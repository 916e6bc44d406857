import type { ReactNode } from 'react'
import type { Ticket } from '../data/model'
import { Fitness, Wait } from '../work/Fitness'

function wordsFor({ work }: Pick<Ticket, 'work'>): [heading: string, reason?: string] {
  if (work?.state === 'running')
    return ['Not ready for review yet', 'Its agent has not gone, and may still commit.']
  if (work?.state === 'stale')
    return [
      'Stale, so it cannot be accepted',
      'The work that it stands on has changed. A run carries it over once its blockers are handed in again, or removed.',
    ]
  if (work?.state === 'checking')
    return ['Being checked', work.waits_for ? undefined : 'It comes to you once it has passed.']
  if (work?.state === 'reviewing') return ['With the reviewer', 'A verdict of yours ends that review.']
  if (work?.state === 'landing')
    return [
      `Accepted by ${work.accepted_by}`,
      work.waits_for ? undefined : `It is done once it is in ${work.base ?? 'the base'}.`,
    ]
  return ['Ready for your review', work?.files === 0 ? 'It was handed in with no change.' : undefined]
}

/** Heads a ticket in review with its verdicts, or with why one is missing. */
export function ReviewBar({ ticket, children }: { ticket: Ticket; children: ReactNode }) {
  const [heading, reason] = wordsFor(ticket)
  return (
    <div className="kb-actions kb-review">
      <div>
        <b>{heading}</b>
        {reason && <p>{reason}</p>}
        <Wait work={ticket.work} />
        {ticket.work?.files !== 0 && <Fitness work={ticket.work} />}
      </div>
      {children}
    </div>
  )
}
