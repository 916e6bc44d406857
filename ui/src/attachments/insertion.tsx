import { type ClipboardEvent, type DragEvent, useState } from 'react'
import { flushSync } from 'react-dom'
import { ErrorText } from '../components/feedback'
import { useRuntime } from '../data/runtime'
import { useStore } from '../lib/store'
import { faultOf, pastedFiles } from './files'
import { placeholderFor, placeholdersIn, withWordsAt } from './placeholders'
import { UploadLines } from './UploadLines'
import { type Incoming, uploadsOf } from './uploads'

interface Placed extends Incoming {
  placeholder: string
}

/** Lets a textarea take files. Each gets a placeholder at the caret, and is handed to `onPlaced`. */
export function usePlaceholders(
  text: string,
  onChange: (text: string) => void,
  onPlaced: (files: Placed[]) => void,
) {
  const [refusal, setRefusal] = useState<{ words: string; text: string }>()
  const insert = (field: HTMLTextAreaElement, files: File[]) => {
    const placed = files
      .filter((file) => !faultOf(file))
      .map((file) => ({ file, placeholder: placeholderFor(file) }))
    if (placed.length > 0) {
      const next = withWordsAt(
        field.value,
        field.selectionEnd,
        placed.map((one) => one.placeholder).join('\n'),
      )
      onPlaced(placed)
      flushSync(() => onChange(next.text))
      field.setSelectionRange(next.caret, next.caret)
    }
    const refused = files.filter(faultOf).map((file) => `“${file.name}” was not attached. ${faultOf(file)}`)
    setRefusal({ words: refused.join(' '), text: field.value })
  }
  const take = (event: ClipboardEvent<HTMLElement> | DragEvent<HTMLElement>, files: File[]) => {
    const { currentTarget: area } = event
    const field = area instanceof HTMLTextAreaElement ? area : area.querySelector('textarea')
    if (!field || files.length === 0) return
    event.preventDefault()
    insert(field, files)
  }
  return {
    insert,
    refusal: (refusal?.text === text && refusal.words) || undefined,
    /** For the textarea, or for something that holds it. */
    handlers: {
      onPaste: (event: ClipboardEvent<HTMLElement>) => take(event, pastedFiles(event.clipboardData)),
      onDrop: (event: DragEvent<HTMLElement>) => take(event, [...event.dataTransfer.files]),
      onDragOver: (event: DragEvent) => event.dataTransfer.types.includes('Files') && event.preventDefault(),
    },
  }
}

/** For a placeholder whose file was lost with a reload, or was pasted in another tab. */
export const strayWords = (placeholder: string): string =>
  `This tab does not have the file for ${placeholder}. Take that out of the text, and add the file again.`

/** The same for a draft on a ticket. Each file is attached, and its Markdown then replaces the placeholder. */
export function useFileInsertion(ticketId: string, text: string, onChange: (text: string) => void) {
  const { api } = useRuntime()
  const uploads = uploadsOf(ticketId)
  const { insert, refusal, handlers } = usePlaceholders(text, onChange, (files) => uploads.add(api, files))
  const placeholders = placeholdersIn(text)
  const own = useStore(uploads).filter(({ placeholder = '' }) => placeholders.includes(placeholder))
  const stray = placeholders.find((one) => !own.some(({ placeholder }) => placeholder === one))
  return {
    insert,
    handlers,
    /** The text must not be sent yet. `notices` says why. */
    incomplete: placeholders.length > 0,
    notices: (
      <>
        <UploadLines ticketId={ticketId} shown={own} />
        <ErrorText>{refusal ?? (stray && strayWords(stray))}</ErrorText>
      </>
    ),
  }
}
