import { type FormEvent, useState } from 'react'
import { useFileInsertion } from '../attachments/insertion'
import { dropRemarks, remarkDrafts, toSend, writtenRemarks } from '../changes/drafts'
import { RemarkEditor } from '../changes/Remarks'
import { Button } from '../components/Button'
import { Dialog } from '../components/Dialog'
import { ErrorText, Loading } from '../components/feedback'
import { useUnsaved } from '../console/pane'
import { useAction } from '../data/action'
import type { Condition, Row } from '../data/model'
import { Query } from '../data/query'
import { useInfo, useRuntime } from '../data/runtime'
import { draftNamed, leftAfter } from '../lib/drafts'
import { isSubmit } from '../lib/keys'
import { useStore } from '../lib/store'
import { keepAsComment } from '../ticket/comment-draft'

export type Reviewed = Pick<
  Row,
  'id' | 'key' | 'title' | 'assignee' | 'updated_at' | 'work' | 'checked' | 'waiting'
>

const BLANK = { reason: '', failed: [] as string[] }

const reportOf = (reason: string, failed: Condition[]): string =>
  [`**Sent back:** ${reason.trim()}`, failed.map(({ id, text }) => `- Not met: ${id} ${text}`).join('\n')]
    .join('\n\n')
    .trim()

interface SendBackProps {
  ticket: Reviewed
  onDone(): Promise<void>
  onClose(): void
}

/** Returns work to whoever did it, with the reason and the conditions that failed, in one commit. */
export function SendBackDialog({ ticket, onDone, onClose }: SendBackProps) {
  const { api, live } = useRuntime()
  const info = useInfo()
  const [query] = useState(() => {
    const load = () => api.ticket(ticket.id)
    return new Query(live, load, (event) => event.ticket.id === ticket.id)
  })
  const state = useStore(query)
  const current = state.data
  const store = draftNamed(`${ticket.id}:send-back`, BLANK)
  const draft = useStore(store)
  const [fresh, setFresh] = useState(false)
  const { remarks } = useStore(remarkDrafts(ticket.id))
  const { busy, error, run } = useAction([draft, remarks])
  const type = (reason: string) => store.update((before) => ({ ...before, reason }))
  const files = useFileInsertion(ticket.id, draft.reason, type)
  useUnsaved(draft.reason !== '')

  const assignee = (current ?? ticket).assignee
  const hasLeft = !!current && !busy && (current.status !== info?.review_status || !!current.deleted_at)

  const close = (left: string) => {
    keepAsComment(ticket.id, left)
    store.set(BLANK)
    onClose()
  }
  const submit = (event: FormEvent) => {
    event.preventDefault()
    if (!current || hasLeft || files.incomplete) return
    run(async () => {
      const written = writtenRemarks(ticket.id)
      const { current: onLines, earlier } = toSend(written, ticket.work?.head)
      if (!draft.reason.trim() && written.length === 0) throw new Error('Say what has to change.')
      const failed = (current.acceptance ?? []).filter(({ id }) => draft.failed.includes(id))
      await api.reject(
        { ...current, work: ticket.work },
        {
          comment: [reportOf(draft.reason, failed), ...earlier].join('\n\n'),
          remarks: onLines,
          uncheck: failed.map(({ id }) => id),
          ...(fresh && { fresh }),
        },
      )
      dropRemarks(ticket.id, written)
      close(leftAfter(store.get().reason, draft.reason))
      await onDone()
    })
  }
  const mark = (id: string, hasFailed: boolean) =>
    store.update(({ reason, failed }) => ({
      reason,
      failed: hasFailed ? [...failed, id] : failed.filter((other) => other !== id),
    }))

  return (
    <Dialog title={`Send back ${ticket.key}`} size="medium" onClose={onClose}>
      <form
        aria-busy={busy}
        {...files.handlers}
        onSubmit={submit}
        onKeyDown={(event) => isSubmit(event) && submit(event)}
      >
        <div className="kb-dialog-body">
          <p className="kb-faint">
            “{ticket.title}” {assignee ? `returns to ${assignee}` : 'returns for any agent to take'}.
          </p>
          <textarea
            data-initial-focus
            className="kb-input kb-reason"
            aria-label="Reason"
            placeholder={remarks.length > 0 ? 'Anything besides your remarks?' : 'What has to change?'}
            rows={3}
            value={draft.reason}
            onChange={({ target }) => type(target.value)}
          />
          {files.notices}
          {remarks.map((remark) => (
            <RemarkEditor key={remark.id} ticketId={ticket.id} draft={remark} isApart />
          ))}
          <Loading state={state} what="its conditions" onRetry={query.reload}>
            {({ acceptance = [] }) =>
              acceptance.length > 0 && (
                <fieldset>
                  <legend>Conditions that failed</legend>
                  <ul className="kb-conditions kb-failed">
                    {acceptance.map(({ id, text }) => (
                      <li key={id}>
                        <label>
                          <input
                            type="checkbox"
                            checked={draft.failed.includes(id)}
                            onChange={({ target }) => mark(id, target.checked)}
                          />
                          <span>{text}</span>
                        </label>
                      </li>
                    ))}
                  </ul>
                </fieldset>
              )
            }
          </Loading>
          {ticket.work && (
            <label className="kb-tick">
              <input type="checkbox" checked={fresh} onChange={({ target }) => setFresh(target.checked)} />
              Start over, from the base and in a new conversation
            </label>
          )}
          <ErrorText>{hasLeft ? `${ticket.key} is no longer in review.` : error}</ErrorText>
        </div>
        <div className="kb-dialog-foot">
          <Button variant="ghost" onClick={() => close('')}>
            {draft.reason ? 'Discard' : 'Cancel'}
          </Button>
          {hasLeft && draft.reason ? (
            <Button onClick={() => close(draft.reason)}>Keep as an unsent comment</Button>
          ) : (
            <Button variant="primary" type="submit" disabled={!current || hasLeft || files.incomplete}>
              Send back
            </Button>
          )}
        </div>
      </form>
    </Dialog>
  )
}
