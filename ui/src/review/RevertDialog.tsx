import type { FormEvent } from 'react'
import { Button } from '../components/Button'
import { Dialog } from '../components/Dialog'
import { ErrorText } from '../components/feedback'
import { useAction } from '../data/action'
import { useRuntime } from '../data/runtime'
import { isSubmit } from '../lib/keys'
import { useReasonDraft } from '../ticket/reason-draft'
import type { Reviewed } from './SendBackDialog'

interface RevertProps {
  ticket: Reviewed
  onDone(): Promise<void>
  onClose(): void
}

/** Takes landed work out of the base again, with the reason for the next agent. */
export function RevertDialog({ ticket, onDone, onClose }: RevertProps) {
  const { api } = useRuntime()
  const { reason, type, idempotency_key, discard, finish } = useReasonDraft(ticket.id, 'revert', onClose)
  const { busy, error, run } = useAction(reason)

  const submit = (event: FormEvent) => {
    event.preventDefault()
    run(async () => {
      if (!reason.trim()) throw new Error('Say what is wrong with it.')
      await api.revert(ticket, `**Reverted:** ${reason.trim()}`, idempotency_key)
      finish(reason)
      await onDone()
    })
  }
  return (
    <Dialog title={`Revert ${ticket.key}?`} size="medium" onClose={onClose}>
      <form aria-busy={busy} onSubmit={submit} onKeyDown={(event) => isSubmit(event) && submit(event)}>
        <div className="kb-dialog-body">
          <p className="kb-faint">
            A new commit takes “{ticket.title}” out of {ticket.work?.base ?? 'the base'}, and the ticket is
            ready for an agent again.
          </p>
          <textarea
            data-initial-focus
            className="kb-input kb-reason"
            aria-label="Reason"
            placeholder="What is wrong with it?"
            rows={3}
            value={reason}
            onChange={({ target }) => type(target.value)}
          />
          <ErrorText>{error}</ErrorText>
        </div>
        <div className="kb-dialog-foot">
          <Button variant="ghost" onClick={discard}>
            Keep it in
          </Button>
          <Button variant="danger" type="submit">
            Revert
          </Button>
        </div>
      </form>
    </Dialog>
  )
}
