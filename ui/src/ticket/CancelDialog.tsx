import { X } from 'lucide-react'
import { type FormEvent, useRef, useState } from 'react'
import { useFileInsertion } from '../attachments/insertion'
import { Button, IconButton } from '../components/Button'
import { Dialog } from '../components/Dialog'
import { ErrorText } from '../components/feedback'
import { useAction } from '../data/action'
import { columnLabel, isOpen, type Ticket } from '../data/model'
import { useInfo, useRuntime } from '../data/runtime'
import { isSubmit } from '../lib/keys'
import { childrenText, openChildren } from './CascadeOffer'
import { useReasonDraft } from './reason-draft'
import { type PickerHandle, TicketPicker } from './TicketPicker'
import type { TicketProps } from './ticket-query'

/** Gives a ticket up, in one commit with the reason and with what becomes of its children. */
export function CancelDialog({ ticket, query, onClose }: TicketProps & { onClose(): void }) {
  const { api } = useRuntime()
  const info = useInfo()
  const { reason, type, idempotency_key, discard, finish } = useReasonDraft(ticket.id, 'cancel', onClose)
  const [original, setOriginal] = useState<Ticket>()
  const [cascade, setCascade] = useState(true)
  // The dialog hides the ticket, so a change behind it has not been seen until a refusal has named it.
  const [seenAt, setSeenAt] = useState(ticket.updated_at)
  const { busy, error, run } = useAction([reason, original?.id])
  const picker = useRef<PickerHandle<Ticket>>(null)
  const files = useFileInsertion(ticket.id, reason, type)

  const status = info?.canceled_status ?? ''
  const children = openChildren(ticket)
  const dependents = (ticket.blocks ?? []).filter((row) => isOpen(info, row)).map(({ key }) => key)
  const submit = (event: FormEvent) => {
    event.preventDefault()
    if (files.incomplete) return
    run(async () => {
      const same = original ?? (await picker.current?.finish())
      const comment = reason.trim() ? `**Canceled:** ${reason.trim()}` : undefined
      const how = same ? { duplicate_of: same.id } : { cascade: cascade && children > 0 }
      try {
        await query.update({ status, comment, ...how, idempotency_key, if_unchanged_since: seenAt })
      } finally {
        setSeenAt(query.get().data?.updated_at ?? seenAt)
      }
      // A second try under the same key posts nothing, though the words may have changed since the first.
      const posted = query.get().data?.comments.some(({ body }) => body === comment)
      finish(posted ? reason : '')
    })
  }
  const pick = async (id: string) => {
    const picked = await api.ticket(id)
    setOriginal(picked)
    return picked
  }

  return (
    <Dialog title={`Cancel ${ticket.key}?`} size="medium" onClose={onClose}>
      <form
        aria-busy={busy}
        {...files.handlers}
        onSubmit={submit}
        onKeyDown={(event) => isSubmit(event) && !event.defaultPrevented && submit(event)}
      >
        <div className="kb-dialog-body">
          <p className="kb-faint">
            “{ticket.title}” goes to {columnLabel(info, status)}.{' '}
            {ticket.claim && `The claim of ${ticket.claim.actor} ends. `}
            {ticket.waiting && 'Its questions are withdrawn. '}
            {original
              ? `Its children, and what it blocks, pass to ${original.key}.`
              : dependents.length > 0 &&
                `It still blocks ${dependents.join(', ')}, until you decide otherwise.`}
          </p>
          {original ? (
            <span className="kb-actions">
              <span>
                Duplicate of <span className="kb-key">{original.key}</span> {original.title}
              </span>
              <IconButton icon={X} label="Not a duplicate" onClick={() => setOriginal(undefined)} />
            </span>
          ) : (
            <TicketPicker ref={picker} label="It is a duplicate of…" except={[ticket.id]} onPick={pick} />
          )}
          <textarea
            data-initial-focus
            className="kb-input kb-reason"
            aria-label="Reason"
            placeholder="Why? (optional)"
            rows={3}
            value={reason}
            onChange={({ target }) => type(target.value)}
          />
          {files.notices}
          {children > 0 && !original && (
            <label className="kb-tick">
              <input
                type="checkbox"
                checked={cascade}
                onChange={({ target }) => setCascade(target.checked)}
              />
              Also cancel its {childrenText(children)}
            </label>
          )}
          <ErrorText>{error}</ErrorText>
        </div>
        <div className="kb-dialog-foot">
          <Button variant="ghost" onClick={discard}>
            Keep it
          </Button>
          <Button variant="danger" type="submit" disabled={files.incomplete}>
            Cancel {ticket.key}
          </Button>
        </div>
      </form>
    </Dialog>
  )
}
