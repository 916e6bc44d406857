import type { ReactNode } from 'react'
import type { Ticket } from '../data/model'

function wordsFor({ work }: Pick<Ticket, 'work'>): [heading: string, reason?: string] {
  if (work?.state === 'running')
    return ['Not ready for review yet', 'Its agent has not gone, and may still commit.']
  if (work?.state === 'stale')
    return [
      'Stale, so it cannot be accepted',
      'The work that it stands on has changed. A run carries it over once its blockers are handed in again, or removed.',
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
      </div>
      {children}
    </div>
  )
}
