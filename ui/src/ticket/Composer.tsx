import { type Ref, useState } from 'react'
import { Button } from '../components/Button'
import { Editor } from '../components/Editor'
import { Banner, ErrorText } from '../components/feedback'
import { useUnsaved } from '../console/pane'
import { useAction } from '../data/action'
import { useRuntime } from '../data/runtime'
import { keyed, leftAfter } from '../lib/drafts'
import { useStore } from '../lib/store'
import { BLANK_COMMENT, commentDraft } from './comment-draft'
import type { TicketProps } from './ticket-query'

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
  const { busy, error, run } = useAction(draft.body)
  const [outrun, setOutrun] = useState(false)
  const blank = draft.body.trim() === ''
  useUnsaved(!blank)

  if (ticket.deleted_at) {
    return blank ? null : (
      <p className="kb-faint">
        Your unsent comment is kept for when the ticket is restored: <q>{draft.body}</q>
      </p>
    )
  }
  const discard = () => {
    store.set(BLANK_COMMENT)
    onLeave()
  }
  const send = () =>
    run(async () => {
      if (blank) return
      const posted = await api.comment({ ticket_id: ticket.id, parent_id: parentId, ...keyed(store) })
      // The text may have changed since the first try, whose reply was slow or lost.
      store.update(({ body }) => ({ ...BLANK_COMMENT, body: leftAfter(body, posted.body) }))
      const finished = store.get().body === ''
      setOutrun(!finished)
      if (finished && parentId) onLeave()
      query.reload()
    })
  // An emptied field begins another comment.
  const type = (body: string) => {
    if (!body) setOutrun(false)
    store.update((before) => (body ? { ...before, body } : BLANK_COMMENT))
  }
  return (
    <div className="kb-composer" aria-busy={busy}>
      <Editor
        ref={ref}
        ticketId={ticket.id}
        label={parentId ? 'Reply' : 'Comment'}
        placeholder={parentId ? 'Write a reply…' : 'Write a comment…'}
        value={draft.body}
        onChange={type}
        onSubmit={send}
        onEscape={onLeave}
      >
        {parentId && (
          <Button variant="ghost" onClick={discard}>
            {blank ? 'Cancel' : 'Discard'}
          </Button>
        )}
        <Button variant={blank ? 'plain' : 'primary'} aria-disabled={blank || busy} onClick={send}>
          {parentId ? 'Send reply' : 'Send'}
        </Button>
      </Editor>
      {outrun && !blank && (
        <Banner tone="neutral">
          The comment was posted as you first sent it. What is here has not been sent.
        </Banner>
      )}
      <ErrorText>{error}</ErrorText>
    </div>
  )
}
