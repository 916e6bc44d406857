import { rewriteStored, type Stored, storedValue } from './stored'
import { randomId } from './text'

const PREFIX = 'kanban:draft:'

/** Unsent text. Every tab shows and edits the same draft, so none can overwrite or resend another's. */
export const draftNamed = <T>(name: string, blank: T): Stored<T> =>
  storedValue(PREFIX + name, blank, 'shared')

/** Replaces a text wherever a draft holds it. Someone who is typing there keeps their place. */
export function replaceInDrafts(text: string, by: string): void {
  const rewrite = (whole: string) => whole.replaceAll(text, () => by)
  const field = document.activeElement
  if (field instanceof HTMLTextAreaElement && field.value.includes(text)) {
    const { value, selectionStart, selectionEnd } = field
    const shifted = (at: number) => rewrite(value.slice(0, at)).length
    // React moves the caret to the end, unless the field already holds its new value.
    field.value = rewrite(value)
    field.setSelectionRange(shifted(selectionStart), shifted(selectionEnd))
  }
  rewriteStored(PREFIX, rewrite)
}

/**
 * The draft as it is to be sent, under its key.
 *
 * The key outlives edits and reloads, so a draft is posted once, however many replies are lost.
 */
export function keyed<T extends { idempotency_key: string }>(draft: Stored<T>): T {
  draft.update((value) => ({ ...value, idempotency_key: value.idempotency_key || randomId() }))
  return draft.get()
}

/** What is left of a field's text once `sent` has gone: the words added to it, or all of a rewrite. */
export function leftAfter(text: string, sent: string): string {
  const [typed, gone] = [text.trimStart(), sent.trim()]
  return typed.startsWith(gone) ? typed.slice(gone.length).trimStart() : text
}
