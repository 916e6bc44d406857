import { Prose } from '../components/Prose'
import type { MentionPreviewProps } from '../console/types'
import { isBrief } from './recognize'
import { TicketCard } from './TicketCard'

export function MentionPreview({ view, open }: MentionPreviewProps) {
  const row = isBrief(view.data)
    ? view.data
    : { key: view.hint ?? '', title: view.label, status: view.description ?? '', priority: 'low' }
  return (
    <TicketCard row={row} onOpen={open}>
      {'description' in row && row.description && <Prose>{row.description}</Prose>}
    </TicketCard>
  )
}
