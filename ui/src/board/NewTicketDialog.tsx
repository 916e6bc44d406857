import type { FormEvent } from 'react'
import { Button } from '../components/Button'
import { Dialog } from '../components/Dialog'
import { ErrorText } from '../components/feedback'
import { AssigneeSelect, PrioritySelect, StatusSelect } from '../components/ticket-selects'
import { useUnsaved } from '../console/pane'
import type { Info, Row } from '../data/model'
import { useRuntime } from '../data/runtime'
import { useAction } from '../lib/hooks'
import { isSubmit } from '../lib/keys'
import { useStore } from '../lib/store'
import { storedValue } from '../lib/stored'
import { randomId } from '../lib/text'

const BLANK = { title: '', description: '', status: '', priority: '', assignee: '', idempotency_key: '' }

const storedDraft = () => storedValue('kanban:draft:new', BLANK)

/** Points the draft at a lane, or at none, before the dialog opens. */
export function aimNewTicket(status = ''): void {
  const draft = storedDraft()
  draft.set({ ...draft.get(), status })
}

interface NewTicketProps {
  info: Info
  onCreated(row: Row): void
  onClose(): void
}

/** Closing it keeps the draft for the next time. */
export function NewTicketDialog({ info, onCreated, onClose }: NewTicketProps) {
  const { api } = useRuntime()
  const store = storedDraft()
  const draft = useStore(store)
  const { busy, error, run } = useAction()
  const typed = draft.title !== '' || draft.description !== ''
  useUnsaved(typed)

  // One key for one text: sending it again after a lost reply makes no second ticket.
  const edit = (field: keyof typeof BLANK) => (value: string) =>
    store.set({ ...draft, [field]: value, idempotency_key: randomId() })

  const submit = (event: FormEvent) => {
    event.preventDefault()
    run(async () => {
      if (!draft.title.trim()) throw new Error('Give the ticket a title.')
      const row = await api.create(draft)
      store.set(BLANK)
      onClose()
      onCreated(row)
    })
  }
  const discard = () => {
    store.set(BLANK)
    onClose()
  }

  return (
    <Dialog title="New ticket" size="medium" onClose={onClose}>
      <form onSubmit={submit} onKeyDown={(event) => isSubmit(event) && submit(event)}>
        <div className="kb-dialog-body kb-new-ticket">
          <input
            data-initial-focus
            aria-label="Title"
            placeholder="Ticket title"
            autoComplete="off"
            value={draft.title}
            readOnly={busy}
            onChange={(event) => edit('title')(event.target.value)}
          />
          <textarea
            aria-label="Description"
            placeholder="Add a description, in Markdown…"
            rows={5}
            value={draft.description}
            readOnly={busy}
            onChange={(event) => edit('description')(event.target.value)}
          />
          <div className="kb-actions">
            <StatusSelect value={draft.status || info.default_status} onChange={edit('status')} />
            <PrioritySelect
              value={draft.priority || (info.priorities[0] ?? '')}
              onChange={edit('priority')}
            />
            <AssigneeSelect value={draft.assignee} onChange={edit('assignee')} />
          </div>
          <ErrorText>{error}</ErrorText>
        </div>
        <div className="kb-dialog-foot">
          <Button variant="ghost" onClick={discard}>
            {typed ? 'Discard' : 'Cancel'}
          </Button>
          <Button variant="primary" type="submit">
            Create ticket
          </Button>
        </div>
      </form>
    </Dialog>
  )
}
