import { X } from 'lucide-react'
import { IconButton, RowButton } from '../components/Button'
import { Banner } from '../components/feedback'
import { useAction } from '../data/action'
import type { Row } from '../data/model'
import { useRuntime } from '../data/runtime'

/** For a card that was dragged to done, and so went past landing. */
export function LandOffer({ ticket, onClose }: { ticket: Row; onClose(): void }) {
  const { api } = useRuntime()
  const { error, run } = useAction()
  const land = () => run(() => api.land(ticket).then(onClose))
  const actions = (
    <span className="kb-actions">
      <RowButton onClick={land}>Land it</RowButton>
      <IconButton icon={X} label="Leave it out of the base" onClick={onClose} />
    </span>
  )
  return (
    <Banner tone="neutral" actions={actions}>
      {ticket.key} is done, but its work is not in {ticket.work?.base ?? 'the base'}. {error}
    </Banner>
  )
}
