import { type ReactNode, useEffect, useRef, useState } from 'react'
import { useRuntime } from '../data/runtime'
import { reveal } from '../lib/focus'
import { useLatest } from '../lib/hooks'
import type { TicketProps } from '../ticket/ticket-query'
import { pastedFiles } from './files'
import { AttachContext, uploadsOf } from './uploads'

/** A ticket's body. Its whole page takes files that are dropped or pasted, unless an editor has taken them. */
export function AttachArea({ ticket, query, children }: TicketProps & { children: ReactNode }) {
  const { api } = useRuntime()
  const body = useRef<HTMLDivElement>(null)
  const [hovering, setHovering] = useState(false)
  const attach = ticket.deleted_at
    ? undefined
    : (files: File[]) =>
        uploadsOf(ticket.id)
          .add(
            api,
            files.map((file) => ({ file })),
          )
          .finally(query.reload)
  const latest = useLatest(attach)

  useEffect(() => {
    const page = body.current?.closest<HTMLElement>('.kb-page')
    if (!page) return
    const take = (event: Event, files: File[]) => {
      if (event.defaultPrevented || files.length === 0) return
      event.preventDefault()
      latest.current?.(files)
      reveal(page.querySelector('.kb-files'))
    }
    const onPaste = (event: ClipboardEvent) =>
      page.contains(document.activeElement) && take(event, pastedFiles(event.clipboardData))
    const onDrop = (event: DragEvent) => {
      setHovering(false)
      if (page.contains(event.target as Node)) take(event, [...(event.dataTransfer?.files ?? [])])
    }
    const onDragOver = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes('Files')) return
      event.preventDefault()
      setHovering(true)
    }
    const listening = new AbortController()
    // On the document they come after the editors' handlers, and get a paste that no field has.
    document.addEventListener('paste', onPaste, listening)
    document.addEventListener('drop', onDrop, listening)
    page.addEventListener('dragover', onDragOver, listening)
    page.addEventListener('dragleave', () => setHovering(false), listening)
    return () => listening.abort()
  }, [latest])

  return (
    <div ref={body} className="kb-ticket" data-dropping={(hovering && !!attach) || undefined}>
      <AttachContext value={attach}>{children}</AttachContext>
    </div>
  )
}
