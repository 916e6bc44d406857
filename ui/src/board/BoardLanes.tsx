import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react'
import { FailureBanner } from '../components/feedback'
import { usePaneId } from '../console/pane'
import { useFailure } from '../data/action'
import { explainFor } from '../data/failures'
import { isCanceled, type Row } from '../data/model'
import { useInfo, useRuntime } from '../data/runtime'
import { reveal } from '../lib/focus'
import { useLatest } from '../lib/hooks'
import { useKeptScroll } from '../lib/scroll'
import { useStore } from '../lib/store'
import { useStored } from '../lib/stored'
import { LandOffer } from '../review/LandOffer'
import { CascadeOffer, openChildren } from '../ticket/CascadeOffer'
import { type BoardActions, BoardActionsContext } from './board-actions'
import type { BoardStore, BoardView } from './board-store'
import { cardIn } from './Card'
import { Dragging } from './Dragging'
import { isFiltered } from './filters'
import { LanePicker } from './LanePicker'
import { LaneView } from './LaneView'
import { type Lane, locate, type Move, namedBy, neighbourOf, stepFrom } from './lanes'
import { MoveDialog } from './MoveDialog'
import { StrandedLane } from './StrandedLane'

// A card that a filter hides never comes, and must not take the focus much later.
const WANTED_FOR_MS = 4000

function announcementOf(lanes: Lane[], { row, place }: Move): string {
  const found = locate(lanes, row.id)
  const label = lanes.find(({ id }) => id === place.status)?.label
  return `${row.key} moved to ${label}${found ? `, position ${found.index + 1} of ${found.lane.total}` : ''}`
}

interface BoardLanesProps {
  store: BoardStore
  view: BoardView
  /** How many lanes a narrow pane has room for. A wide one scrolls through them all. */
  room: number
  onOpen(row: Row): void
  onOpenInline(row: Row): void
  onAdd(status: string): void
}

/** The lanes, and every way of moving cards and the focus between them. */
export function BoardLanes(props: BoardLanesProps) {
  const { store, view, room } = props
  const { info, shownTicket, wantedCard } = useRuntime()
  const settings = useInfo()
  const paneId = usePaneId()
  const listing = paneId + JSON.stringify(view.filters)
  const [picked, pick] = useStored(`kanban:lane:${paneId}`, '')
  const [moving, setMoving] = useState<Row>()
  const [canceledParent, setCanceledParent] = useState<Row>()
  const [unlanded, setUnlanded] = useState<Row>()
  const [announcement, announce] = useState('')
  const failure = useFailure()
  const { fail, clear } = failure
  const latest = useLatest(props)
  const strip = useRef<HTMLDivElement>(null)
  const keepScroll = useKeptScroll(listing)
  const focusedCard = useRef<{ id: string; element: Element }>(undefined)

  const { actions, move } = useMemo(() => {
    const lanes = () => store.get().data?.lanes ?? []
    const focus = (id: string | undefined) => {
      const found = id && locate(lanes(), id)
      if (found) wantedCard.set({ id, status: found.lane.id, focus: true })
    }
    const move = async (request: Move, follow = false) => {
      const { row, place } = request
      clear()
      const answered = store.move(request)
      const announcement = announcementOf(lanes(), request)
      const end = place.index === 0 ? 'top' : place.before_id || place.after_id ? undefined : 'bottom'
      if (follow) wantedCard.set({ id: row.id, status: place.status, end, focus: true })
      try {
        const moved = await answered
        const leavesChildren =
          isCanceled(info.get().data, moved) && moved.status !== row.status && openChildren(moved) > 0
        setCanceledParent(leavesChildren ? moved : undefined)
        setUnlanded(moved.work?.state === 'unlanded' && moved.status !== row.status ? moved : undefined)
        announce(announcement)
      } catch (error) {
        fail(explainFor(row.key, 'moved', error))
        if (follow) focus(row.id)
      }
    }
    const actions: BoardActions = {
      open: (row) => {
        // The focus returns to the card afterwards, and a pane that narrows keeps showing its lane.
        pick(row.status)
        cardIn(strip.current, row.id)?.querySelector('button')?.focus({ preventScroll: true })
        latest.current.onOpen(row)
      },
      openInline: (row) => latest.current.onOpenInline(row),
      add: (status) => latest.current.onAdd(status),
      chooseMove: setMoving,
      show: (laneId, start, end) => store.show(laneId, start, end),
      focusBeside: (row, direction) => focus(neighbourOf(lanes(), row.id, direction)?.id),
      step: (row, direction) => {
        const place = stepFrom(lanes(), row.id, direction)
        if (place) move({ row, place }, true)
      },
    }
    return { actions, move }
  }, [store, info, pick, wantedCard, latest, fail, clear])

  // A card that someone else moves gets a new element; the focus goes with it.
  useLayoutEffect(() => {
    const card = focusedCard.current
    if (!card || card.element.isConnected || document.activeElement !== document.body) return
    focusedCard.current = undefined
    cardIn(strip.current, card.id)?.querySelector('button')?.focus({ preventScroll: true })
  })

  const wanted = useStore(wantedCard)
  useLayoutEffect(() => {
    if (!wanted) return
    pick(wanted.status)
    const timer = setTimeout(() => wantedCard.set(undefined), WANTED_FOR_MS)
    return () => clearTimeout(timer)
  }, [wanted, wantedCard, pick])

  // A ticket's pane takes room from the board, and may have pushed its card out of view.
  const shown = useStore(shownTicket)
  const revealed = useRef<string>(undefined)
  useEffect(() => {
    const opened = shown?.id !== revealed.current
    revealed.current = shown?.id
    if (!shown || !opened) return
    pick(shown.status)
    reveal(cardIn(strip.current, shown.id))
  }, [shown, pick])

  const firstFilled = view.lanes.find(({ total }) => total > 0)
  const current = view.lanes.find(({ id }) => id === picked) ?? firstFilled ?? view.lanes[0]

  // What a search has found may be in a lane that is out of view.
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each search, so that an empty lane can still be picked
  useEffect(() => {
    const named = namedBy(view.lanes, view.filters.query)
    if (named) wantedCard.set({ id: named.id, status: named.status })
    else if (isFiltered(view.filters) && current?.total === 0 && firstFilled) pick(firstFilled.id)
  }, [view.filters])

  // The lanes in view shift as little as brings the current one among them.
  const [lastFirst, setFirst] = useState(0)
  const at = current ? view.lanes.indexOf(current) : 0
  const first = Math.max(0, at - room + 1, Math.min(lastFirst, at, view.lanes.length - room))
  if (first !== lastFirst) setFirst(first)
  const narrow = room < view.lanes.length

  return (
    <BoardActionsContext value={actions}>
      <FailureBanner {...failure} />
      {view.lanes.map(
        (lane) => lane.unconfigured && settings && <StrandedLane key={lane.id} lane={lane} info={settings} />,
      )}
      <Dragging lanes={view.lanes} onDrop={move}>
        {(lanes) => {
          const inView = lanes.slice(first, first + room)
          return (
            <div ref={strip} className="kb-board">
              {narrow && <LanePicker lanes={lanes} shown={inView} onPick={pick} />}
              <div
                key={listing}
                ref={keepScroll}
                className="kb-lanes"
                data-narrow={Number.isFinite(room) || undefined}
                onFocusCapture={({ target }) => {
                  const id = target.closest<HTMLElement>('[data-card]')?.dataset.card
                  focusedCard.current = id ? { id, element: target } : undefined
                }}
              >
                {inView.map((lane) => (
                  <LaneView key={lane.id} lane={lane} listing={listing} />
                ))}
              </div>
            </div>
          )
        }}
      </Dragging>
      {canceledParent && (
        <CascadeOffer parent={canceledParent} field="status" onClose={() => setCanceledParent(undefined)} />
      )}
      {unlanded && <LandOffer key={unlanded.id} ticket={unlanded} onClose={() => setUnlanded(undefined)} />}
      {moving && (
        <MoveDialog
          row={moving}
          lanes={view.lanes}
          filtered={isFiltered(view.filters)}
          onMove={(place) => move({ row: moving, place }, room > 1)}
          onClose={() => setMoving(undefined)}
        />
      )}
      <p className="kb-spoken" role="status">
        {announcement}
      </p>
    </BoardActionsContext>
  )
}
