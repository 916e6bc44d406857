import { Undo2 } from 'lucide-react'
import { useState } from 'react'
import { RowButton } from '../components/Button'
import type { RowAction } from '../data/action'
import { LandButton } from '../review/LandButton'
import { RevertDialog } from '../review/RevertDialog'
import type { Reviewed } from '../review/SendBackDialog'

/** The ways into the base and out of it that the ticket has now. */
export function LandingActions({ ticket, action }: { ticket: Reviewed; action: RowAction }) {
  const [reverting, setReverting] = useState<Reviewed>()
  return (
    <>
      <LandButton ticket={ticket} action={action} />
      {ticket.work?.state === 'landed' && ticket.work.landed && (
        <RowButton icon={Undo2} onClick={() => setReverting(ticket)}>
          Revert…
        </RowButton>
      )}
      {reverting && (
        <RevertDialog ticket={reverting} onDone={action.reload} onClose={() => setReverting(undefined)} />
      )}
    </>
  )
}
