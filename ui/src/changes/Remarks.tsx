import { Trash2 } from 'lucide-react'
import { IconButton } from '../components/Button'
import { Chip } from '../components/Chip'
import { Prose } from '../components/Prose'
import type { TracedRemark } from '../data/model'
import { isSubmit, keyOf } from '../lib/keys'
import { capitalized } from '../lib/text'
import { editRemarks, isWritten, linesOf, type RemarkDraft } from './drafts'

interface RemarkEditorProps {
  ticketId: string
  draft: RemarkDraft
  /** It does not stand under its lines, so it names and quotes them. */
  isApart?: boolean
}

/** What is typed is kept at once, and goes with Send back. */
export function RemarkEditor({ ticketId, draft, isApart }: RemarkEditorProps) {
  const place = isApart ? `${draft.path}, ${linesOf(draft)}` : linesOf(draft)
  const type = (body: string) =>
    editRemarks(ticketId, (all) => all.map((other) => (other.id === draft.id ? { ...other, body } : other)))
  const discard = () => editRemarks(ticketId, (all) => all.filter(({ id }) => id !== draft.id))
  const leave = (from: HTMLElement) => {
    const file = from.closest<HTMLElement>('.kb-change-file')
    file?.focus({ preventScroll: true })
    return !!file
  }
  return (
    <div className="kb-remark" data-draft={draft.id}>
      <div className="kb-remark-head">
        <span>Unsent, on {place}</span>
        <IconButton
          icon={Trash2}
          label={`Discard the remark on ${place}`}
          onClick={({ currentTarget }) => {
            leave(currentTarget)
            discard()
          }}
        />
      </div>
      {isApart && <pre>{draft.code}</pre>}
      <textarea
        className="kb-input"
        aria-label={`Remark on ${place}`}
        placeholder="What has to change here?"
        rows={2}
        value={draft.body}
        onChange={({ target }) => type(target.value)}
        onKeyDown={(event) => {
          if ((keyOf(event) !== 'Escape' && !isSubmit(event)) || !leave(event.currentTarget)) return
          event.preventDefault()
          if (!isWritten(draft)) discard()
        }}
      />
    </div>
  )
}

const FATES = { unchanged: 'Not changed', changed: 'Changed', removed: 'Removed' }

/** A remark of the last round, with what became of its lines. */
export function EarlierRemark({ remark, isApart }: { remark: TracedRemark; isApart?: boolean }) {
  const { author, path, code, body, now } = remark
  return (
    <div className="kb-remark" data-earlier>
      <div className="kb-remark-head">
        <span>
          <b>{author}</b> on {isApart && `${path}, `}
          {linesOf(remark)}
        </span>
        {now && <Chip tone={now.fate === 'unchanged' ? 'warn' : 'ok'}>{FATES[now.fate]}</Chip>}
      </div>
      <pre>{code}</pre>
      <Prose>{body}</Prose>
      {isApart && now?.code && (
        <>
          <span className="kb-hint">{capitalized(now.path === path ? 'now' : `now, in ${now.path}`)}</span>
          <pre>{now.code}</pre>
        </>
      )}
    </div>
  )
}
