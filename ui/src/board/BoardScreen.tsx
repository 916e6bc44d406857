import { Plus, RefreshCw, SearchX, SquareKanban } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { AgentsView } from '../agents/AgentsView'
import { Button, IconButton } from '../components/Button'
import { Frame } from '../components/Frame'
import { Empty, Loading } from '../components/feedback'
import { useCommands } from '../console/pane'
import { type Info, type Named, referenceTo, type Ticket } from '../data/model'
import { useInfo, useRuntime } from '../data/runtime'
import { FeedView } from '../feed/FeedView'
import { useUnseenCount } from '../feed/visits'
import { InboxView } from '../inbox/InboxView'
import { useInbox } from '../inbox/inbox'
import { InsightsTools, InsightsView } from '../insights/InsightsView'
import { useByWidth, useDebounced } from '../lib/hooks'
import { runPlainKey } from '../lib/keys'
import { useStore } from '../lib/store'
import { counted } from '../lib/text'
import { admits } from '../list/arrange'
import { ListView } from '../list/ListView'
import { ReleasesView } from '../releases/ReleasesView'
import { BoardLanes } from './BoardLanes'
import { BoardStore, type BoardView } from './board-store'
import { entryCommands } from './commands'
import { DeletedView } from './DeletedView'
import { EmptyBoard } from './EmptyBoard'
import { FilterBar } from './FilterBar'
import { isFiltered, NO_FILTERS } from './filters'
import { KeysDialog } from './KeysDialog'
import type { Lane } from './lanes'
import { NewTicketDialog } from './NewTicketDialog'
import { type BoardPlace, NEW_TICKET } from './place'
import { SearchField } from './SearchField'
import { VIEWS, type ViewId } from './views'

const NARROW_BELOW = 760
const LEAST_LANE_WIDTH = 235
const TYPING_PAUSE_MS = 120

const lanesThatFit = (width: number): number =>
  width < NARROW_BELOW ? Math.max(1, Math.floor(width / LEAST_LANE_WIDTH)) : Number.POSITIVE_INFINITY

const showsMatches = (view: ViewId): boolean => view === 'board' || view === 'list'

const totalOf = (lanes: Lane[]): number =>
  lanes.reduce((sum, lane) => sum + lane.total + (lane.older ?? 0), 0)

/** Matches are counted only in the views that show them. */
function summaryOf(board: BoardView, info: Info | undefined, { view, options }: BoardPlace): string {
  const status = (view === 'list' && options.status) || ''
  const total = totalOf(board.lanes.filter(({ id }) => admits(status, id, info)))
  const tickets =
    status || isFiltered(board.filters)
      ? showsMatches(view) && counted(total, 'matching ticket')
      : counted(total, 'ticket')
  return [tickets, info?.id_prefix, board.deletedCount > 0 && `${board.deletedCount} deleted`]
    .filter(Boolean)
    .join(' · ')
}

interface BoardScreenProps {
  place: BoardPlace
  /** The ticket that this pane showed a moment ago, if any. Its card gets the focus back. */
  returningFrom: string
  onAct(action: string, status?: string): void
  onOpen(reference: string): void
}

export function BoardScreen({ place, returningFrom, onAct, onOpen }: BoardScreenProps) {
  const { view, filters, creating, go } = place
  const runtime = useRuntime()
  const info = useInfo()
  const [store] = useState(() => new BoardStore(runtime, filters, view === 'board'))
  const board = useStore(store)
  const inbox = useInbox()
  const unseen = useUnseenCount()
  const [showingKeys, setShowingKeys] = useState(false)
  const page = useRef<HTMLDivElement>(null)
  const search = useRef<HTMLInputElement>(null)
  const room = useByWidth(page, lanesThatFit)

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
    if (!search.current) flushSync(() => onAct('board'))
    search.current?.select()
  }
  const focusCards = () =>
    page.current?.querySelector<HTMLElement>('.kb-card-open[tabindex="0"], .kb-grid')?.focus()

  useCommands([
    ...entryCommands((action) => (action === NEW_TICKET ? add() : show(action))),
    { id: 'search', title: 'Search tickets', keywords: ['find', 'filter'], run: startSearch },
    { id: 'refresh', title: 'Refresh board', run: refresh },
    { id: 'keys', title: 'Keyboard shortcuts', run: () => setShowingKeys(true) },
  ])
  const keys = {
    ...Object.fromEntries(VIEWS.map(({ id }, at) => [at + 1, () => show(id)])),
    c: () => add(),
    '/': startSearch,
    '?': () => setShowingKeys(true),
  }

  const onKeyDown = (event: KeyboardEvent) => {
    // Shift with an arrow moves a card. With none in focus it must not pick one for the next press.
    const entersCards = showsMatches(view) && !event.shiftKey
    runPlainKey(event, { ...keys, ...(entersCards && { ArrowDown: focusCards, ArrowRight: focusCards }) })
  }

  const open = (ticket: Named) => onOpen(referenceTo(info, ticket))
  const showCreated = (ticket: Ticket) => {
    runtime.wantedCard.set({ id: ticket.id, status: ticket.status, end: 'bottom' })
    open(ticket)
  }

  const lanes = (data: BoardView) => {
    if (totalOf(data.lanes) > 0) {
      return (
        <BoardLanes
          store={store}
          view={data}
          room={room}
          onOpen={open}
          onOpenInline={(row) => go({ open: referenceTo(info, row) })}
          onAdd={add}
        />
      )
    }
    if (!isFiltered(data.filters)) return <EmptyBoard onAdd={() => add()} />
    return (
      <Empty
        icon={SearchX}
        title="No ticket matches"
        actions={<Button onClick={() => go(NO_FILTERS)}>Clear filters</Button>}
      >
        A search needs every word, in the key, title, labels, description or comments.
      </Empty>
    )
  }

  const facets = board.data?.facets
  const filterBar = <FilterBar place={place} facets={facets} searchRef={search} onLeave={focusCards} />
  const views: Record<ViewId, { badge?: number | string; tools?: ReactNode; body: ReactNode }> = {
    board: {
      tools: filterBar,
      body: (
        <Loading state={board} what="the board" onRetry={refresh}>
          {lanes}
        </Loading>
      ),
    },
    inbox: { badge: inbox.state.data?.total, body: <InboxView {...inbox} /> },
    feed: { badge: unseen, body: info && <FeedView info={info} /> },
    list: {
      tools: filterBar,
      body: info && <ListView place={place} filters={settledFilters} info={info} facets={facets} />,
    },
    insights: {
      tools: <InsightsTools place={place} facets={facets} />,
      body: <InsightsView place={place} />,
    },
    agents: { body: <AgentsView inbox={inbox} /> },
    releases: { body: <ReleasesView place={place} facets={facets} /> },
    deleted: {
      tools: (
        <search className="kb-filters">
          <SearchField place={place} searchRef={search} />
        </search>
      ),
      body: <DeletedView query={settledFilters.query} />,
    },
  }

  return (
    <Frame
      ref={page}
      icon={<SquareKanban size={16} aria-hidden />}
      title="Kanban"
      description={board.data && summaryOf(board.data, info, place)}
      onKeyDown={onKeyDown}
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
              {!!views[id].badge && (
                <span className="kb-badge" data-tone={id === 'inbox' ? 'accent' : undefined}>
                  {views[id].badge}
                </span>
              )}
            </button>
          ))}
        </nav>
        {views[view].tools}
      </div>
      {views[view].body}
      {creating && info && (
        <NewTicketDialog
          info={info}
          facets={facets}
          onCreated={showCreated}
          onClose={() => go({ dialog: '' })}
        />
      )}
      {showingKeys && <KeysDialog onClose={() => setShowingKeys(false)} />}
    </Frame>
  )
}
