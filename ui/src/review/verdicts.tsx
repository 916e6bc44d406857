import { Check, Undo2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { dropRemarks, writtenRemarks } from '../changes/drafts'
import { RowButton } from '../components/Button'
import { ConfirmDialog } from '../components/Dialog'
import type { RowAction } from '../data/action'
import { isAgentRunning, type WorkState } from '../data/model'
import { useRuntime } from '../data/runtime'
import { counted } from '../lib/text'
import { type Reviewed, SendBackDialog } from './SendBackDialog'

export type Verdict = 'accepted' | 'sent back'

const NOT_TO_ACCEPT: (WorkState | null | undefined)[] = ['stale', 'checking', 'landing']

export const canAccept = (ticket: Reviewed): boolean =>
  !isAgentRunning(ticket) && !NOT_TO_ACCEPT.includes(ticket.work?.state)

interface Verdicts {
  /** Asks first if anything speaks against it. */
  accept(ticket: Reviewed): void
  sendBack(ticket: Reviewed): void
  /** Only those that the board would not refuse. */
  buttonsFor(ticket: Reviewed): ReactNode
  /** Has to outlast a ticket's leaving review. */
  dialog: ReactNode
}

/** The two ways out of review. */
export function useVerdicts({ run, reload }: RowAction, onGiven?: (verdict: Verdict) => void): Verdicts {
  const { api } = useRuntime()
  const [returning, sendBack] = useState<Reviewed>()
  const [doubted, setDoubted] = useState<Reviewed>()
  const acceptNow = (ticket: Reviewed) =>
    run(ticket, 'accepted', async () => {
      await api.accept(ticket)
      dropRemarks(ticket.id)
      onGiven?.('accepted')
    })
  const accept = (ticket: Reviewed) => (doubtsAbout(ticket) ? setDoubted(ticket) : acceptNow(ticket))
  const onSentBack = () => {
    onGiven?.('sent back')
    return reload()
  }
  return {
    accept,
    sendBack,
    buttonsFor: (ticket) =>
      !isAgentRunning(ticket) && (
        <span className="kb-actions kb-verdict">
          {canAccept(ticket) && (
            <RowButton icon={Check} aria-label={`Accept ${ticket.key}`} onClick={() => accept(ticket)}>
              Accept
            </RowButton>
          )}
          <RowButton icon={Undo2} aria-label={`Send back ${ticket.key}`} onClick={() => sendBack(ticket)}>
            Send back
          </RowButton>
        </span>
      ),
    dialog: (
      <>
        {returning && (
          <SendBackDialog ticket={returning} onDone={onSentBack} onClose={() => sendBack(undefined)} />
        )}
        {doubted && (
          <ConfirmDialog
            title={`Accept ${doubted.key}?`}
            action="Accept anyway"
            onConfirm={() => acceptNow(doubted)}
            onClose={() => setDoubted(undefined)}
          >
            {doubtsAbout(doubted)}
          </ConfirmDialog>
        )}
      </>
    ),
  }
}

function doubtsAbout({ id, checked, waiting }: Reviewed): string {
  const [unchecked, unsent] = [checked ? checked.total - checked.done : 0, writtenRemarks(id).length]
  const doubts = [
    unchecked > 0 && `It has ${counted(unchecked, 'unchecked condition')}.`,
    waiting && 'It has an open question.',
    unsent > 0 && `Accepting drops ${counted(unsent, 'remark')} that you have not sent.`,
  ]
  return doubts.filter(Boolean).join(' ')
}
