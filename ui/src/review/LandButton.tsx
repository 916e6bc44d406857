import { GitMerge, RotateCw } from 'lucide-react'
import { RowButton } from '../components/Button'
import type { RowAction } from '../data/action'
import type { Row } from '../data/model'
import { useRuntime } from '../data/runtime'

interface LandButtonProps {
  ticket: Pick<Row, 'id' | 'key' | 'updated_at' | 'work'>
  action: RowAction
  /** Nothing is working off the queue, so any ticket in it can start that again. */
  isUnattended?: boolean
}

/** Queues work that is done and not in the base, or has a landing that is held up tried at once. */
export function LandButton({ ticket, action, isUnattended }: LandButtonProps) {
  const { api } = useRuntime()
  const { key, work } = ticket
  const isHeld = work?.state === 'landing' && (!!work.held || (!!isUnattended && !work.waits_for))
  if (work?.state !== 'unlanded' && !isHeld) return null
  return (
    <RowButton
      icon={isHeld ? RotateCw : GitMerge}
      aria-label={isHeld ? `Try again to land ${key}` : `Land ${key}`}
      onClick={() => action.run(ticket, 'queued', () => api.land(ticket))}
    >
      {isHeld ? 'Try again' : 'Land'}
    </RowButton>
  )
}
