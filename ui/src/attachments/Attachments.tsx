import { MessageSquarePlus, X } from 'lucide-react'
import { useContext, useState } from 'react'
import { IconButton } from '../components/Button'
import { ConfirmDialog } from '../components/Dialog'
import { Section } from '../components/Section'
import type { Attachment } from '../data/model'
import { useRuntime } from '../data/runtime'
import { useStore } from '../lib/store'
import { keepAsComment } from '../ticket/comment-draft'
import type { TicketProps } from '../ticket/ticket-query'
import { FileCard } from './FileCard'
import { attachmentsOf, markdownFor } from './files'
import { PickButton } from './PickButton'
import { UploadLines } from './UploadLines'
import { AttachContext, uploadsOf } from './uploads'

export function Attachments({ ticket, query, onMention }: TicketProps & { onMention(): void }) {
  const { api } = useRuntime()
  const attach = useContext(AttachContext)
  const [removing, setRemoving] = useState<Attachment>()
  const attachments = attachmentsOf(ticket)
  // The others are shown at their fields.
  const uploads = useStore(uploadsOf(ticket.id)).filter((one) => !one.placeholder || one.inDescription)
  if (!attach && attachments.length === 0) return null
  const actions = (attachment: Attachment) => (
    <>
      <IconButton
        icon={MessageSquarePlus}
        label={`Use ${attachment.name} in a comment`}
        onClick={() => {
          keepAsComment(ticket.id, markdownFor(attachment))
          onMention()
        }}
      />
      <IconButton icon={X} label={`Remove ${attachment.name}`} onClick={() => setRemoving(attachment)} />
    </>
  )
  return (
    <Section
      title="Attachments"
      count={attachments.length || 'Paste, drop or pick a file'}
      action={attach && <PickButton label="Attach files" onPick={attach} />}
    >
      <ul className="kb-files">
        {attachments.map((attachment) => (
          <li key={attachment.id}>
            <FileCard attachment={attachment} actions={attach && actions(attachment)} />
          </li>
        ))}
      </ul>
      <UploadLines ticketId={ticket.id} shown={uploads} />
      {removing && (
        <ConfirmDialog
          danger
          title="Remove this file?"
          action="Remove"
          onConfirm={() => query.after(api.detach(removing.id))}
          onClose={() => setRemoving(undefined)}
        >
          “{removing.name}” leaves the ticket, and any text that shows it. This cannot be undone.
        </ConfirmDialog>
      )}
    </Section>
  )
}
