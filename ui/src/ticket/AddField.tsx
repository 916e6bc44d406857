import { Plus } from 'lucide-react'
import { ErrorText } from '../components/feedback'
import { useUnsaved } from '../console/pane'
import { useAction } from '../lib/hooks'
import { useStore } from '../lib/store'
import { storedValue } from '../lib/stored'

interface AddFieldProps {
  label: string
  draftKey: string
  onAdd(text: string): Promise<unknown>
}

/** A line that adds its text to a list on Enter, and keeps it until that has worked. */
export function AddField({ label, draftKey, onAdd }: AddFieldProps) {
  const draft = storedValue(`kanban:draft:${draftKey}`, '')
  const text = useStore(draft)
  const { error, run } = useAction()
  useUnsaved(text !== '')
  const add = async () => {
    await onAdd(text.trim())
    // The next item may already be under way behind this one.
    if (draft.get().startsWith(text)) draft.set(draft.get().slice(text.length))
  }
  return (
    <form
      className="kb-add-form"
      onSubmit={(event) => {
        event.preventDefault()
        if (text.trim()) run(add)
      }}
    >
      <label className="kb-add">
        <Plus size={14} aria-hidden />
        <input
          aria-label={label}
          placeholder={label}
          autoComplete="off"
          enterKeyHint="done"
          value={text}
          onChange={(event) => draft.set(event.target.value)}
        />
      </label>
      <ErrorText>{error}</ErrorText>
    </form>
  )
}
