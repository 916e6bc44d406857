import { Ban, FileText, Pause, Play, RotateCcw } from 'lucide-react'
import { useState } from 'react'
import { Button, RowButton } from '../components/Button'
import { ErrorText } from '../components/feedback'
import { columnLabel, isCanceled, isOpen, reopenedStatus } from '../data/model'
import { useInfo, useRuntime } from '../data/runtime'
import { BriefDialog } from './Brief'
import { CancelDialog } from './CancelDialog'
import { usePending } from './pending'
import type { TicketProps } from './ticket-query'

/** The buttons that change a ticket's course. */
export function Steering({ ticket, query }: TicketProps) {
  const { api } = useRuntime()
  const info = useInfo()
  const { error, save } = usePending(ticket.updated_at)
  const [dialog, setDialog] = useState<'brief' | 'cancel'>()
  const close = () => setDialog(undefined)
  // A deleted ticket locks its controls, and would lock those of a dialog.
  if (dialog && ticket.deleted_at) close()
  const open = isOpen(info, ticket)
  const paused = ticket.paused === true
  const status = reopenedStatus(info, ticket.activity)
  return (
    <>
      <div className="kb-actions kb-steering">
        <Button
          icon={FileText}
          title="What an agent is told when it starts"
          onClick={() => setDialog('brief')}
        >
          Brief
        </Button>
        {(open || paused) && (
          <RowButton
            icon={paused ? Play : Pause}
            title={paused ? undefined : 'Keep agents from taking it or its children'}
            // Its label changes under the second half of a double click.
            onClick={({ detail }) => detail < 2 && save(query.update({ paused: !paused }))}
          >
            {paused ? 'Unpause' : 'Pause'}
          </RowButton>
        )}
        {open && info?.canceled_status && (
          <Button icon={Ban} onClick={() => setDialog('cancel')}>
            Cancel ticket
          </Button>
        )}
        {isCanceled(info, ticket) && (
          <RowButton
            icon={RotateCcw}
            title={`Move it to ${columnLabel(info, status)}`}
            onClick={({ detail }) => detail < 2 && save(query.after(api.move(ticket, { status })))}
          >
            Reopen
          </RowButton>
        )}
      </div>
      <ErrorText>{error}</ErrorText>
      {dialog === 'brief' && <BriefDialog ticket={ticket} onClose={close} />}
      {dialog === 'cancel' && <CancelDialog ticket={ticket} query={query} onClose={close} />}
    </>
  )
}
