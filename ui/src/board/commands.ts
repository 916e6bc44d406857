import { BOARD_PAGE } from '../console/pane'
import type { Command, Dispose } from '../console/types'
import type { Runtime } from '../data/runtime'
import { NEW_TICKET } from './place'
import { VIEWS } from './views'

/** The palette rows that make sense whether or not the board is open. */
export function entryCommands(run: (action: string) => void): Command[] {
  return [
    {
      id: NEW_TICKET,
      title: 'New ticket',
      keywords: ['create', 'add'],
      shortcut: 'Alt+N',
      run: () => run(NEW_TICKET),
    },
    ...VIEWS.map(({ id, command }) => ({ id, title: command, run: () => run(id) })),
  ]
}

/** Lists those rows while no board is mounted to list them itself. */
export function offerWhileClosed({ host: { commands, panels }, mountedBoards }: Runtime): Dispose {
  if (!commands || !panels) return () => {}
  const rows = entryCommands((action) => panels.open({ pageId: BOARD_PAGE, context: { action } }))
  let remove: Dispose | undefined
  const update = () => {
    remove?.()
    remove = mountedBoards.get() === 0 ? commands.register(BOARD_PAGE, rows) : undefined
  }
  update()
  return mountedBoards.subscribe(update)
}
