import { type ReactNode, type Ref, useRef, useState } from 'react'
import { useFileInsertion } from '../attachments/insertion'
import { PickButton } from '../attachments/PickButton'
import { isSubmit, keyOf, MOD } from '../lib/keys'
import { Button } from './Button'
import { Prose } from './Prose'

interface EditorProps {
  ticketId: string
  label: string
  placeholder: string
  value: string
  ref?: Ref<HTMLTextAreaElement>
  onChange(text: string): void
  onSubmit(): void
  onEscape?(): void
  /** The buttons. */
  children: ReactNode
}

/** A Markdown field with a preview. It cannot be sent while a file for it is on its way. */
export function Editor(props: EditorProps) {
  const { label, value, onChange, onSubmit, onEscape } = props
  const [preview, setPreview] = useState(false)
  const editor = useRef<HTMLFieldSetElement>(null)
  const { incomplete, insert, handlers, notices } = useFileInsertion(props.ticketId, value, onChange)
  const pick = (files: File[]) => {
    const field = editor.current?.querySelector('textarea')
    if (field) insert(field, files)
  }
  if (preview && value === '') setPreview(false)
  return (
    <>
      <fieldset
        ref={editor}
        className="kb-editor"
        {...handlers}
        onKeyDown={(event) => {
          const action = isSubmit(event) ? onSubmit : keyOf(event) === 'Escape' && onEscape
          if (!action || event.defaultPrevented) return
          event.preventDefault()
          if (!incomplete || action !== onSubmit) action()
        }}
      >
        {preview && <Prose>{value}</Prose>}
        <textarea
          ref={props.ref}
          hidden={preview}
          aria-label={label}
          placeholder={props.placeholder}
          rows={4}
          value={value}
          onChange={(event) => onChange(event.target.value)}
        />
        <div className="kb-editor-foot">
          <Button variant="ghost" disabled={value === ''} onClick={() => setPreview(!preview)}>
            {preview ? 'Write' : 'Preview'}
          </Button>
          <PickButton label="Insert a file" onPick={pick} />
          <span className="kb-hint">Markdown · {MOD}+Enter</span>
          <fieldset disabled={incomplete}>{props.children}</fieldset>
        </div>
      </fieldset>
      {notices}
    </>
  )
}
