import { useEffect, useState } from 'react'
import { usePaneId, usePanelContext } from '../console/pane'
import { OpenTicketContext, useRuntime } from '../data/runtime'
import { useStored } from '../lib/stored'
import { TicketScreen } from '../ticket/TicketScreen'
import { BoardScreen } from './BoardScreen'
import { NEW_TICKET } from './commands'
import { aimNewTicket } from './NewTicketDialog'

/** The board pane: the board, or a ticket that was opened in its place. */
export function BoardPage() {
  const { host, openPane, mountedBoards } = useRuntime()
  const paneId = usePaneId()
  const [inline, setInline] = useStored(`kanban:inline:${paneId}`, '', 'tab')
  const [view, setView] = useStored(`kanban:view:${paneId}`, 'board', 'tab')
  const [creating, setCreating] = useState(false)
  const [returningFrom, setReturningFrom] = useState<string>()

  useEffect(() => {
    if (inline) return
    mountedBoards.set(mountedBoards.get() + 1)
    return () => mountedBoards.set(mountedBoards.get() - 1)
  }, [inline, mountedBoards])

  const act = (action: string, status?: string) => {
    setInline('')
    if (action !== NEW_TICKET) return setView(action)
    aimNewTicket(status)
    setCreating(true)
  }
  usePanelContext(host.iii.browserId, ({ action }) => typeof action === 'string' && act(action))

  const back = () => {
    setReturningFrom(inline)
    setInline('')
  }
  if (inline) {
    return (
      <OpenTicketContext value={setInline}>
        <TicketScreen key={inline} id={inline} onBack={back} />
      </OpenTicketContext>
    )
  }
  const open = openPane ?? setInline
  return (
    <OpenTicketContext value={open}>
      <BoardScreen
        view={view}
        creating={creating}
        returningFrom={returningFrom}
        onAct={act}
        onCloseDialog={() => setCreating(false)}
        onOpen={open}
        onOpenInline={setInline}
      />
    </OpenTicketContext>
  )
}
