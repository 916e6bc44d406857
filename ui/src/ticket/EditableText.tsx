import { Pencil, PencilLine } from 'lucide-react'
import { useEffect, useRef } from 'react'
import { flushSync } from 'react-dom'
import { Button, IconButton } from '../components/Button'
import { Editor } from '../components/Editor'
import { Banner, ErrorText } from '../components/feedback'
import { displayName } from '../components/marks'
import { Prose } from '../components/Prose'
import { Section } from '../components/Section'
import { useUnsaved } from '../console/pane'
import type { Ticket } from '../data/model'
import { focusAtEnd } from '../lib/focus'
import { useAction } from '../lib/hooks'
import { keyOf } from '../lib/keys'
import { hasCode } from '../lib/shapes'
import { useStore } from '../lib/store'
import { draftOf, editorToFocus, startEditing, type TextDraft, type TextField } from './text-draft'
import type { TicketProps } from './ticket-query'

/** The title or the description: its text, its editor, and what happens when two people edit at once. */
export function EditableText({ ticket, query, field }: TicketProps & { field: TextField }) {
  const store = draftOf(ticket, field)
  const draft = useStore(store)
  const wantsFocus = useStore(editorToFocus) === store
  const { busy, error, run } = useAction()
  const input = useRef<HTMLTextAreaElement>(null)
  const editButton = useRef<HTMLButtonElement>(null)
  const saved = ticket[field]
  const changed = draft !== null && draft.text !== draft.base && draft.text !== saved
  const conflict = changed && saved !== draft.base && !busy
  useUnsaved(changed)

  useEffect(() => {
    if (!wantsFocus) return
    focusAtEnd(input.current)
    editorToFocus.set(undefined)
  }, [wantsFocus])

  // An editor that has not been typed in follows the ticket.
  useEffect(() => {
    if (draft && draft.text === draft.base && draft.base !== saved)
      store.set({ ...draft, text: saved, base: saved })
  }, [draft, saved, store])

  const close = (kept: TextDraft | null) => {
    const hadFocus = input.current?.closest('.kb-editable')?.contains(document.activeElement)
    flushSync(() => store.set(kept))
    if (hadFocus) editButton.current?.focus()
  }
  const putAside = () => close(changed ? { ...draft, open: false } : null)
  const overwrite = () =>
    run(async () => {
      try {
        if (changed) await query.update({ [field]: draft.text, if_unchanged_since: ticket.updated_at })
        close(null)
      } catch (failure) {
        // The ticket has been read again by now, and the warning shows both texts.
        if (!hasCode(failure, 'CONFLICT') || query.get().data?.[field] === saved) throw failure
      }
    })
  const save = () => conflict || overwrite()

  const editing = draft?.open && {
    value: draft.text,
    onChange: (text: string) =>
      store.set({ ...draft, text: field === 'title' ? text.replace(/\s*\n\s*/g, ' ') : text }),
  }
  const edit = (
    <IconButton
      ref={editButton}
      icon={Pencil}
      label={`Edit ${field}`}
      onClick={() => startEditing(ticket, field)}
    />
  )
  const buttons = (
    <>
      <Button variant="ghost" onClick={() => close(null)}>
        {changed ? 'Discard' : 'Cancel'}
      </Button>
      <Button variant="primary" disabled={conflict} onClick={save}>
        Save
      </Button>
    </>
  )
  const notices = (
    <>
      {draft && !draft.open && changed && (
        <Banner
          tone="neutral"
          icon={PencilLine}
          actions={
            <>
              <Button onClick={() => startEditing(ticket, field)}>Resume</Button>
              <Button variant="ghost" onClick={() => store.set(null)}>
                Discard
              </Button>
            </>
          }
        >
          You have an unsaved {field}.
        </Banner>
      )}
      {editing && conflict && (
        <Conflict
          ticket={ticket}
          field={field}
          onMine={overwrite}
          onTheirs={() => close(null)}
          onBoth={() => {
            store.set({
              open: true,
              base: saved,
              text: [saved, draft.text].join(field === 'title' ? ' ' : '\n\n'),
            })
            editorToFocus.set(store)
          }}
        />
      )}
      <ErrorText>{editing ? error : undefined}</ErrorText>
    </>
  )

  if (field === 'description') {
    return (
      <Section title="Description" action={!editing && edit}>
        <div className="kb-editable">
          {editing ? (
            <Editor
              ref={input}
              label="Description"
              placeholder="What has to be done, and why?"
              busy={busy}
              onSubmit={save}
              onEscape={putAside}
              {...editing}
            >
              {buttons}
            </Editor>
          ) : saved.trim() ? (
            <Prose>{saved}</Prose>
          ) : (
            <p className="kb-faint">No description yet.</p>
          )}
          {notices}
        </div>
      </Section>
    )
  }
  return (
    <div className="kb-editable kb-ticket-head">
      {editing ? (
        <>
          <textarea
            ref={input}
            className="kb-input kb-ticket-title"
            aria-label="Title"
            rows={1}
            value={editing.value}
            readOnly={busy}
            onChange={(event) => editing.onChange(event.target.value)}
            onKeyDown={(event) => {
              const action = { Enter: save, Escape: putAside }[keyOf(event)]
              if (!action) return
              event.preventDefault()
              action()
            }}
          />
          <div className="kb-actions">{buttons}</div>
        </>
      ) : (
        <div className="kb-title-row">
          <h2 className="kb-ticket-title" onDoubleClick={() => startEditing(ticket, field)}>
            {saved}
          </h2>
          {edit}
        </div>
      )}
      {notices}
    </div>
  )
}

interface ConflictProps {
  ticket: Ticket
  field: TextField
  onMine(): void
  onTheirs(): void
  onBoth(): void
}

function Conflict({ ticket, field, onMine, onTheirs, onBoth }: ConflictProps) {
  const actor = ticket.activity.findLast(({ changes }) =>
    changes?.some((change) => change.field === field),
  )?.actor
  return (
    <div className="kb-conflict" role="alert">
      <p>
        <b>{actor ? displayName(actor) : 'Someone'}</b> changed the {field} while you were editing. It now
        reads:
      </p>
      <blockquote className="kb-source">{ticket[field]}</blockquote>
      <div className="kb-actions">
        <Button onClick={onBoth}>Combine both</Button>
        <Button onClick={onMine}>Overwrite with mine</Button>
        <Button variant="ghost" onClick={onTheirs}>
          Discard mine
        </Button>
      </div>
    </div>
  )
}
