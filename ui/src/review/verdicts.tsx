import { Check, Undo2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { RowButton } from '../components/Button'
import type { RowAction } from '../data/action'
import { isAgentRunning, type WorkState } from '../data/model'
import { useRuntime } from '../data/runtime'
import { type Reviewed, SendBackDialog } from './SendBackDialog'

const NOT_TO_ACCEPT: (WorkState | null | undefined)[] = ['stale', 'checking', 'landing']

interface Verdicts {
  /** Only those that the board would not refuse. */
  buttonsFor(ticket: Reviewed): ReactNode
  /** Has to outlast a ticket's leaving review. */
  dialog: ReactNode
}

/** The two ways out of review. */
export function useVerdicts({ run, reload }: RowAction): Verdicts {
  const { api } = useRuntime()
  const [returning, setReturning] = useState<Reviewed>()
  const accept = (ticket: Reviewed) => run(ticket, 'accepted', () => api.accept(ticket))
  return {
    buttonsFor: (ticket) =>
      !isAgentRunning(ticket) && (
        <span className="kb-actions kb-verdict">
          {!NOT_TO_ACCEPT.includes(ticket.work?.state) && (
            <RowButton icon={Check} aria-label={`Accept ${ticket.key}`} onClick={() => accept(ticket)}>
              Accept
            </RowButton>
          )}
          <RowButton icon={Undo2} aria-label={`Send back ${ticket.key}`} onClick={() => setReturning(ticket)}>
            Send back
          </RowButton>
        </span>
      ),
    dialog: returning && (
      <SendBackDialog ticket={returning} onDone={reload} onClose={() => setReturning(undefined)} />
    ),
  }
}
