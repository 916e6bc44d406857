import { draftNamed } from '../lib/drafts'
import type { TextDraft } from './text-draft'

export const BLANK_COMMENT = { body: '', idempotency_key: '' }

export const commentDraft = (ticketId: string, parentId = '') =>
  draftNamed(`${ticketId}:comment${parentId}`, BLANK_COMMENT)

export const editDraft = (ticketId: string, commentId: string) =>
  draftNamed<TextDraft | null>(`${ticketId}:edit:${commentId}`, null)

/** Puts words that have lost their own field at the end of the ticket's unsent comment. */
export function keepAsComment(ticketId: string, words: string): void {
  if (!words.trim()) return
  commentDraft(ticketId).update((draft) => ({ ...draft, body: `${draft.body}\n\n${words}`.trimStart() }))
}
