import { useState } from 'react'
import { useUnsaved } from '../console/pane'
import { draftNamed, leftAfter } from '../lib/drafts'
import { useStore } from '../lib/store'
import { randomId } from '../lib/text'
import { keepAsComment } from './comment-draft'

/** The reason that is typed into a dialog. It outlives the dialog, until it is sent or discarded. */
export function useReasonDraft(ticketId: string, name: string, onClose: () => void) {
  const store = draftNamed(`${ticketId}:${name}`, '')
  const reason = useStore(store)
  const [idempotency_key] = useState(randomId)
  useUnsaved(reason !== '')
  const discard = () => {
    store.set('')
    onClose()
  }
  return {
    reason,
    type: store.set,
    idempotency_key,
    discard,
    /** What was typed besides `sent` goes to the ticket's unsent comment. */
    finish: (sent: string) => {
      keepAsComment(ticketId, leftAfter(store.get(), sent))
      discard()
    },
  }
}
