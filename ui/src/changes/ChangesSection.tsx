import { Maximize2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from '../components/Button'
import { Dialog } from '../components/Dialog'
import { Section } from '../components/Section'
import type { Ticket } from '../data/model'
import { useStore } from '../lib/store'
import { counted } from '../lib/text'
import { ReviewSheet } from '../review/ReviewSheet'
import { Changes, MovedBanner } from './Changes'
import { isWritten, remarkDrafts } from './drafts'
import type { Reading } from './reading'

interface ChangesSectionProps {
  ticket: Ticket
  reading: Reading
  verdicts: ReactNode
}

/** The change on its ticket's screen: open in review, and otherwise on request. */
export function ChangesSection({ ticket, reading, verdicts }: ChangesSectionProps) {
  const { head, isInReview } = reading
  const [isWanted, setWanted] = useState(false)
  const [isLarge, setLarge] = useState(false)
  const unsent = useStore(remarkDrafts(ticket.id)).remarks.filter(isWritten).length
  if (!head || (ticket.work?.files === 0 && !reading.hasMoved && !ticket.sent_back)) return null
  const isOpen = isInReview || isWanted
  const action = isOpen ? (
    <Button variant="ghost" icon={Maximize2} onClick={() => setLarge(true)}>
      Full screen
    </Button>
  ) : (
    <Button onClick={() => setWanted(true)}>Show</Button>
  )
  const leave = () => {
    setLarge(false)
    reading.catchUp()
  }
  return (
    <Section title="Changes" action={action}>
      <MovedBanner reading={reading} />
      {isOpen && !isLarge && <Changes key={head} ticket={ticket} head={head} isInReview={isInReview} />}
      {isInReview && unsent > 0 && (
        <div className="kb-actions kb-change-foot">
          <span>{counted(unsent, 'remark')} to send</span>
          {verdicts}
        </div>
      )}
      {isLarge && (
        <Dialog title={`Changes of ${ticket.key}`} size="screen" onClose={leave}>
          <ReviewSheet id={ticket.id} onNext={leave} />
        </Dialog>
      )}
    </Section>
  )
}
