import { Ticket as TicketIcon } from 'lucide-react'
import { Button } from '../components/Button'
import { Frame } from '../components/Frame'
import { Empty } from '../components/feedback'
import { BOARD_PAGE, usePaneId, usePanelContext } from '../console/pane'
import { OpenTicketContext, useRuntime } from '../data/runtime'
import { useStored } from '../lib/stored'
import { TicketScreen } from './TicketScreen'

/** The ticket pane. It remembers its ticket, because a reload loses the console's context. */
export function TicketPage() {
  const { host, openPane } = useRuntime()
  const [id, setId] = useStored(`kanban:ticket:${usePaneId()}`, '')
  usePanelContext(host.iii.browserId, (context) => typeof context.id === 'string' && setId(context.id))

  if (!id) {
    const action = <Button onClick={() => host.panels?.open({ pageId: BOARD_PAGE })}>Open the board</Button>
    return (
      <Frame icon={<TicketIcon size={16} aria-hidden />} title="Ticket">
        <Empty icon={TicketIcon} title="No ticket is open" actions={action}>
          Pick a card on the board to see it here.
        </Empty>
      </Frame>
    )
  }
  return (
    <OpenTicketContext value={openPane}>
      <TicketScreen key={id} id={id} />
    </OpenTicketContext>
  )
}
