import { type FormEvent, useState } from 'react'
import { Button } from '../components/Button'
import { Dialog } from '../components/Dialog'
import { ErrorText } from '../components/feedback'
import { useUnsaved } from '../console/pane'
import { useAction } from '../data/action'
import { useRuntime } from '../data/runtime'
import { draftNamed, leftAfter } from '../lib/drafts'
import { isSubmit } from '../lib/keys'
import { useStore } from '../lib/store'
import { randomId } from '../lib/text'
import { keepAsComment } from '../ticket/comment-draft'
import type { Reviewed } from './SendBackDialog'

interface RevertProps {
  ticket: Reviewed
  onDone(): Promise<void>
  onClose(): void
}

/** Takes landed work out of the base again, with the reason for the next agent. */
export function RevertDialog({ ticket, onDone, onClose }: RevertProps) {
  const { api } = useRuntime()
  const store = draftNamed(`${ticket.id}:revert`, '')
  const reason = useStore(store)
  const [key] = useState(randomId)
  const { busy, error, run } = useAction(reason)
  useUnsaved(reason !== '')

  const close = (left: string) => {
    keepAsComment(ticket.id, left)
    store.set('')
    onClose()
  }
  const submit = (event: FormEvent) => {
    event.preventDefault()
    run(async () => {
      if (!reason.trim()) throw new Error('Say what is wrong with it.')
      await api.revert(ticket, `**Reverted:** ${reason.trim()}`, key)
      close(leftAfter(store.get(), reason))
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
            onChange={({ target }) => store.set(target.value)}
          />
          <ErrorText>{error}</ErrorText>
        </div>
        <div className="kb-dialog-foot">
          <Button variant="ghost" onClick={() => close('')}>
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
