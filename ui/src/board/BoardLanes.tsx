import { X } from 'lucide-react'
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react'
import { IconButton } from '../components/Button'
import { Banner } from '../components/feedback'
import { StatusIcon } from '../components/marks'
import { usePaneId } from '../console/pane'
import type { Row } from '../data/model'
import { useRuntime } from '../data/runtime'
import { reveal } from '../lib/focus'
import { useLatest } from '../lib/hooks'
import { messageOf } from '../lib/shapes'
import { Store, useStore } from '../lib/store'
import { useStored } from '../lib/stored'
import { type BoardActions, BoardActionsContext } from './board-actions'
import type { BoardStore, BoardView } from './board-store'
import { cardIn } from './Card'
import { Dragging } from './Dragging'
import { isFiltered } from './filters'
import { LaneView } from './LaneView'
import { type Direction, type Lane, laneBeside, locate, type Move, rowAt, stepFrom } from './lanes'
import { MoveDialog } from './MoveDialog'

function neighbourOf(lanes: Lane[], id: string, direction: Direction): Row | undefined {
  const found = locate(lanes, id)
  if (!found) return undefined
  const { lane, index } = found
  if (direction === 'up' || direction === 'down') return rowAt(lane, index + (direction === 'up' ? -1 : 1))
  const beside = laneBeside(lanes, lane, direction, ({ rows }) => rows.length > 0)
  return beside?.rows[Math.min(index - lane.offset, beside.rows.length - 1)]
}

function announcementOf(lanes: Lane[], { row, place }: Move): string {
  const found = locate(lanes, row.id)
  const label = lanes.find(({ id }) => id === place.status)?.label
  return `${row.key} moved to ${label}${found ? `, position ${found.index + 1} of ${found.lane.total}` : ''}`
}

interface BoardLanesProps {
  store: BoardStore
  view: BoardView
  narrow: boolean
  onOpen(id: string): void
  onOpenInline(id: string): void
  onAdd(status: string): void
}

/** The lanes, and every way of moving cards and the focus between them. */
export function BoardLanes(props: BoardLanesProps) {
  const { store, view, narrow } = props
  const paneId = usePaneId()
  const listing = paneId + JSON.stringify(view.filters)
  const [picked, pick] = useStored(`kanban:lane:${paneId}`, '')
  const [moving, setMoving] = useState<Row>()
  const [announcement, announce] = useState('')
  const [refusal, setRefusal] = useState<string>()
  const [focusRequest] = useState(() => new Store<string | undefined>(undefined))
  const latest = useLatest(props)
  const strip = useRef<HTMLDivElement>(null)
  const focusedCard = useRef<{ id: string; element: Element }>(undefined)

  const { actions, move } = useMemo(() => {
    const lanes = () => store.get().data?.lanes ?? []
    const focus = (id: string | undefined) => {
      const found = id && locate(lanes(), id)
      if (!found) return
      pick(found.lane.id)
      focusRequest.set(id)
    }
    const move = async (request: Move, follow = false) => {
      setRefusal(undefined)
      const answered = store.move(request)
      const announcement = announcementOf(lanes(), request)
      if (follow) focus(request.row.id)
      try {
        await answered
        announce(announcement)
      } catch (error) {
        setRefusal(`${request.row.key} was not moved. ${messageOf(error)}`)
        if (follow) focus(request.row.id)
      }
    }
    const actions: BoardActions = {
      focusRequest,
      open: (row) => {
        // The focus returns to the card afterwards, and a pane that narrows keeps showing its lane.
        focus(row.id)
        latest.current.onOpen(row.key)
      },
      openInline: (row) => latest.current.onOpenInline(row.key),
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
  }, [store, pick, focusRequest, latest])

  // A card that someone else moves gets a new element; the focus goes with it.
  useLayoutEffect(() => {
    const card = focusedCard.current
    if (!card || card.element.isConnected || document.activeElement !== document.body) return
    focusedCard.current = undefined
    cardIn(strip.current, card.id)?.querySelector('button')?.focus({ preventScroll: true })
  })

  // A ticket's pane takes room from the board, and may have pushed its card out of view.
  const shownTicket = useStore(useRuntime().shownTicket)
  const revealed = useRef<string>(undefined)
  useEffect(() => {
    const opened = shownTicket?.id !== revealed.current
    revealed.current = shownTicket?.id
    if (!shownTicket || !opened) return
    pick(shownTicket.status)
    reveal(cardIn(strip.current, shownTicket.id))
  }, [shownTicket, pick])

  const firstFilled = view.lanes.find(({ total }) => total > 0)
  const current = view.lanes.find(({ id }) => id === picked) ?? firstFilled ?? view.lanes[0]

  // One lane at a time would hide what a search has found in the others.
  const searchedLane = isFiltered(view.filters) && current?.total === 0 ? firstFilled?.id : undefined
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each search, so that an empty lane can still be picked
  useEffect(() => {
    if (searchedLane) pick(searchedLane)
  }, [view.filters])

  return (
    <BoardActionsContext value={actions}>
      {refusal && (
        <Banner
          tone="alert"
          actions={<IconButton icon={X} label="Dismiss" onClick={() => setRefusal(undefined)} />}
        >
          {refusal}
        </Banner>
      )}
      <Dragging lanes={view.lanes} onDrop={move}>
        {(lanes) => (
          <>
            {narrow && <LanePicker lanes={lanes} current={current?.id} onPick={pick} />}
            <div
              key={listing}
              ref={strip}
              className="kb-lanes"
              data-narrow={narrow || undefined}
              onFocusCapture={({ target }) => {
                const id = target.closest<HTMLElement>('[data-card]')?.dataset.card
                focusedCard.current = id ? { id, element: target } : undefined
              }}
            >
              {lanes.map(
                (lane) =>
                  (!narrow || lane.id === current?.id) && (
                    <LaneView key={lane.id} lane={lane} listing={listing} />
                  ),
              )}
            </div>
          </>
        )}
      </Dragging>
      {moving && (
        <MoveDialog
          row={moving}
          lanes={view.lanes}
          onMove={(place) => move({ row: moving, place }, !narrow)}
          onClose={() => setMoving(undefined)}
        />
      )}
      <p className="kb-spoken" role="status">
        {announcement}
      </p>
    </BoardActionsContext>
  )
}

function LanePicker({
  lanes,
  current,
  onPick,
}: {
  lanes: Lane[]
  current?: string
  onPick(id: string): void
}) {
  return (
    <nav className="kb-tabs kb-lane-picker" aria-label="Lanes">
      {lanes.map(({ id, label, total, unconfigured }) => (
        <button
          key={id}
          ref={id === current ? reveal : undefined}
          type="button"
          aria-current={id === current || undefined}
          data-drop={unconfigured ? undefined : id}
          onClick={() => onPick(id)}
        >
          <StatusIcon status={id} />
          {label} <span className="kb-count">{total.toLocaleString('en')}</span>
        </button>
      ))}
    </nav>
  )
}
