import type { Ref } from 'react'
import { Button } from '../components/Button'
import { Editor } from '../components/Editor'
import { ErrorText } from '../components/feedback'
import { useUnsaved } from '../console/pane'
import { useRuntime } from '../data/runtime'
import { useAction } from '../lib/hooks'
import { type Store, useStore } from '../lib/store'
import { storedValue } from '../lib/stored'
import { randomId } from '../lib/text'
import type { TicketProps } from './ticket-query'

const BLANK = { body: '', idempotency_key: '' }

export const commentDraft = (ticketId: string, parentId = ''): Store<typeof BLANK> =>
  storedValue(`kanban:draft:${ticketId}:comment${parentId}`, BLANK)

interface ComposerProps extends TicketProps {
  parentId?: string
  ref?: Ref<HTMLTextAreaElement>
  /** Called on Escape, and when a reply is finished with. */
  onLeave(): void
}

export function Composer({ ticket, query, parentId, ref, onLeave }: ComposerProps) {
  const { api } = useRuntime()
  const store = commentDraft(ticket.id, parentId)
  const draft = useStore(store)
  const { busy, error, run } = useAction()
  const blank = draft.body.trim() === ''
  useUnsaved(!blank)

  if (ticket.deleted_at) {
    return blank ? null : (
      <p className="kb-faint">
        Your unsent comment is kept for when the ticket is restored: <q>{draft.body}</q>
      </p>
    )
  }
  const clear = () => {
    store.set(BLANK)
    if (parentId) onLeave()
  }
  const send = async () => {
    if (blank || !(await run(() => api.comment(ticket.id, { ...draft, parent_id: parentId })))) return
    clear()
    query.reload()
  }
  return (
    <div className="kb-composer">
      <Editor
        ref={ref}
        label={parentId ? 'Reply' : 'Comment'}
        placeholder={parentId ? 'Write a reply…' : 'Write a comment…'}
        value={draft.body}
        busy={busy}
        // One key for one text: sending it again after a lost reply makes no second comment.
        onChange={(body) => store.set({ body, idempotency_key: randomId() })}
        onSubmit={send}
        onEscape={onLeave}
      >
        {parentId && (
          <Button variant="ghost" onClick={clear}>
            {blank ? 'Cancel' : 'Discard'}
          </Button>
        )}
        <Button variant={blank ? 'plain' : 'primary'} aria-disabled={blank} onClick={send}>
          {parentId ? 'Send reply' : 'Send'}
        </Button>
      </Editor>
      <ErrorText>{error}</ErrorText>
    </div>
  )
}
