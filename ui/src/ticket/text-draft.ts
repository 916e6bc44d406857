import type { Ticket } from '../data/model'
import { Store } from '../lib/store'
import { storedValue } from '../lib/stored'

export type TextField = 'title' | 'description'

export interface TextDraft {
  text: string
  /** The saved text that the edit began from. If the ticket's differs, someone else has changed it. */
  base: string
  /** A draft that is put aside with Escape is kept, with its editor closed. */
  open: boolean
}

export const draftOf = (ticket: Ticket, field: TextField): Store<TextDraft | null> =>
  storedValue<TextDraft | null>(`kanban:draft:${ticket.id}:${field}`, null)

/** The draft whose editor was just asked for. One that only comes back with its page takes no focus. */
export const editorToFocus = new Store<Store<TextDraft | null> | undefined>(undefined)

export function startEditing(ticket: Ticket, field: TextField): void {
  const draft = draftOf(ticket, field)
  draft.set({ text: ticket[field], base: ticket[field], ...draft.get(), open: true })
  editorToFocus.set(draft)
}
