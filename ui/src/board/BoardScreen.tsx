import { Plus, RefreshCw, SearchX, SquareKanban } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { Button, IconButton } from '../components/Button'
import { Frame } from '../components/Frame'
import { Empty, Loading } from '../components/feedback'
import { useCommands, usePaneId } from '../console/pane'
import type { Info } from '../data/model'
import { useInfo, useRuntime } from '../data/runtime'
import { FeedView } from '../feed/FeedView'
import { useUnseenCount } from '../feed/visits'
import { InboxView } from '../inbox/InboxView'
import { inboxCount, useInbox } from '../inbox/inbox'
import { useDebounced, useNarrowerThan } from '../lib/hooks'
import { runPlainKey } from '../lib/keys'
import { useStore } from '../lib/store'
import { useStored } from '../lib/stored'
import { counted } from '../lib/text'
import { BoardLanes } from './BoardLanes'
import { BoardStore, type BoardView } from './board-store'
import { entryCommands, NEW_TICKET, VIEWS } from './commands'
import { DeletedView } from './DeletedView'
import { EmptyBoard } from './EmptyBoard'
import { FilterBar } from './FilterBar'
import { isFiltered, NO_FILTERS } from './filters'
import { KeysDialog } from './KeysDialog'
import { NewTicketDialog } from './NewTicketDialog'

const ONE_LANE_BELOW = 760
const TYPING_PAUSE_MS = 120

const totalOf = (board: BoardView): number => board.lanes.reduce((sum, lane) => sum + lane.total, 0)

function summaryOf(board: BoardView, info: Info | undefined): string {
  const tickets = counted(totalOf(board), isFiltered(board.filters) ? 'matching ticket' : 'ticket')
  return [tickets, info?.id_prefix, board.deletedCount > 0 && `${board.deletedCount} deleted`]
    .filter(Boolean)
    .join(' · ')
}

interface BoardScreenProps {
  view: string
  creating: boolean
  /** The key of the ticket that this pane showed a moment ago. Its card gets the focus back. */
  returningFrom?: string
  onAct(action: string, status?: string): void
  onCloseDialog(): void
  onOpen(id: string): void
  onOpenInline(id: string): void
}

export function BoardScreen({
  view,
  creating,
  returningFrom,
  onAct,
  onCloseDialog,
  onOpen,
  onOpenInline,
}: BoardScreenProps) {
  const runtime = useRuntime()
  const info = useInfo()
  const [filters, setFilters] = useStored(`kanban:filters:${usePaneId()}`, NO_FILTERS, 'tab')
  const [store] = useState(() => new BoardStore(runtime, filters))
  const board = useStore(store)
  const inbox = useInbox()
  const unseen = useUnseenCount()
  const [showingKeys, setShowingKeys] = useState(false)
  const page = useRef<HTMLDivElement>(null)
  const search = useRef<HTMLInputElement>(null)
  const narrow = useNarrowerThan(page, ONE_LANE_BELOW)

  const settledFilters = useDebounced(filters, TYPING_PAUSE_MS)
  useEffect(() => store.setFilters(settledFilters), [store, settledFilters])

  const loaded = board.data !== undefined
  useEffect(() => {
    if (!returningFrom || !loaded) return
    const frame = requestAnimationFrame(() => {
      const card = page.current?.querySelector<HTMLElement>(`[aria-label^="${CSS.escape(returningFrom)} "]`)
      if (document.activeElement === document.body) (card ?? page.current)?.focus()
    })
    return () => cancelAnimationFrame(frame)
  }, [returningFrom, loaded])

  const refresh = () => runtime.live.resync.emit()
  const add = (status?: string) => onAct(NEW_TICKET, status)
  const show = (id: string) => {
    onAct(id)
    page.current?.focus()
  }
  const startSearch = () => {
    flushSync(() => onAct('board'))
    search.current?.select()
  }
  const focusCards = () => page.current?.querySelector<HTMLElement>('.kb-card-open[tabindex="0"]')?.focus()

  useCommands([
    ...entryCommands((action) => (action === NEW_TICKET ? add() : show(action))),
    { id: 'search', title: 'Search tickets', keywords: ['find', 'filter'], run: startSearch },
    { id: 'refresh', title: 'Refresh board', run: refresh },
    { id: 'keys', title: 'Keyboard shortcuts', run: () => setShowingKeys(true) },
  ])
  const keys = {
    ...Object.fromEntries(VIEWS.map(({ id }, at) => [at + 1, () => show(id)])),
    ...(view === 'board' && { ArrowDown: focusCards, ArrowRight: focusCards }),
    c: () => add(),
    '/': startSearch,
    '?': () => setShowingKeys(true),
  }

  const counts: Record<string, number | string | undefined> = {
    inbox: inboxCount(inbox.state.data),
    feed: unseen,
  }

  const lanes = (data: BoardView) => {
    if (totalOf(data) > 0) {
      return (
        <BoardLanes
          store={store}
          view={data}
          narrow={narrow}
          onOpen={onOpen}
          onOpenInline={onOpenInline}
          onAdd={add}
        />
      )
    }
    if (!isFiltered(data.filters)) return <EmptyBoard onAdd={() => add()} />
    return (
      <Empty
        icon={SearchX}
        title="No ticket matches"
        actions={<Button onClick={() => setFilters(NO_FILTERS)}>Clear filters</Button>}
      >
        A search needs every word, in the key, title, labels, description or comments.
      </Empty>
    )
  }

  return (
    <Frame
      ref={page}
      icon={<SquareKanban size={16} aria-hidden />}
      title="Kanban"
      description={board.data && summaryOf(board.data, info)}
      onKeyDown={(event) => runPlainKey(event, keys)}
      actions={
        <>
          <IconButton icon={RefreshCw} label="Refresh board" onClick={refresh} />
          <Button
            variant="primary"
            icon={Plus}
            aria-label="New ticket"
            title="New ticket (C)"
            onClick={() => add()}
          >
            <span className="kb-wide-only">New ticket</span>
          </Button>
        </>
      }
    >
      <div className="kb-toolbar">
        <nav className="kb-tabs" aria-label="Views">
          {VIEWS.map(({ id, label }) => (
            <button key={id} type="button" aria-current={id === view || undefined} onClick={() => onAct(id)}>
              {label}{' '}
              {!!counts[id] && (
                <span className="kb-badge" data-tone={id === 'inbox' ? 'accent' : undefined}>
                  {counts[id]}
                </span>
              )}
            </button>
          ))}
        </nav>
        {view === 'board' && (
          <FilterBar
            filters={filters}
            facets={board.data?.facets}
            searchRef={search}
            onChange={setFilters}
            onLeave={focusCards}
          />
        )}
      </div>
      {view === 'board' && (
        <Loading state={board} what="the board" onRetry={refresh}>
          {lanes}
        </Loading>
      )}
      {view === 'inbox' && <InboxView {...inbox} />}
      {view === 'feed' && info && <FeedView info={info} />}
      {view === 'deleted' && <DeletedView />}
      {creating && info && (
        <NewTicketDialog info={info} onCreated={(row) => onOpen(row.key)} onClose={onCloseDialog} />
      )}
      {showingKeys && <KeysDialog onClose={() => setShowingKeys(false)} />}
    </Frame>
  )
}
