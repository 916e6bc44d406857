import type { Decision } from '../data/model'
import { useStore } from '../lib/store'
import { storedValue } from '../lib/stored'
import { Button } from './Button'
import { Banner } from './feedback'
import { TicketLink } from './Prose'

type Drafts = Record<string, { ticketId: string; ticketKey: string; text: string }>

const storedDrafts = () => storedValue<Drafts>('kanban:draft:answers', {})

const without = (decisionId: string): Drafts =>
  Object.fromEntries(Object.entries(storedDrafts().get()).filter(([id]) => id !== decisionId))

export function useAnswerDraft(decision: Decision): [string, (text: string) => void] {
  const store = storedDrafts()
  const text = useStore(store)[decision.id]?.text ?? ''
  const draft = (typed: string) => ({
    ticketId: decision.ticket_id,
    ticketKey: decision.ticket_key,
    text: typed,
  })
  return [
    text,
    (typed) => store.set(typed ? { ...store.get(), [decision.id]: draft(typed) } : without(decision.id)),
  ]
}

/** Words typed for decisions that someone else closed first, of one ticket or of all. */
export function UnsentAnswers({ open, ticketId }: { open: Decision[]; ticketId?: string }) {
  const store = storedDrafts()
  return Object.entries(useStore(store))
    .filter(
      ([id, draft]) =>
        !open.some((decision) => decision.id === id) && draft.ticketId === (ticketId ?? draft.ticketId),
    )
    .map(([id, { ticketKey, text }]) => (
      <Banner key={id} tone="warn" actions={<Button onClick={() => store.set(without(id))}>Discard</Button>}>
        The question on <TicketLink ticketKey={ticketKey} /> was closed before you sent this: <q>{text}</q>
      </Banner>
    ))
}
