import { useDroppable } from '@dnd-kit/core'
import { useVirtualizer } from '@tanstack/react-virtual'
import { Plus } from 'lucide-react'
import { memo, useEffect, useLayoutEffect, useRef, useState } from 'react'
import { IconButton } from '../components/Button'
import { Chip } from '../components/Chip'
import { StatusIcon } from '../components/marks'
import { useRuntime } from '../data/runtime'
import { reveal } from '../lib/focus'
import { useStore } from '../lib/store'
import { useBoardActions } from './board-actions'
import { Card, cardIn } from './Card'
import { LaneCount } from './LaneCount'
import { type Lane, locate, rowAt } from './lanes'
import { OlderWork } from './older-work'

const SETTLING_MS = 600
const TYPICAL_CARD_HEIGHT = 104
const estimateSize = () => TYPICAL_CARD_HEIGHT

// The first card in view, so that a lane comes back where it was left after a ticket or another view.
const scrolledTo = new Map<string, number>()

interface LaneViewProps {
  lane: Lane
  /** Names the pane and its filters. */
  listing: string
}

/** A lane, of which only the cards on screen are drawn. */
export const LaneView = memo(function LaneView({ lane, listing }: LaneViewProps) {
  const actions = useBoardActions()
  const { shownTicket: shown, wantedCard } = useRuntime()
  const shownTicket = useStore(shown)
  const wanted = useStore(wantedCard)
  const [lastFocused, setLastFocused] = useState<string>()
  const { setNodeRef } = useDroppable({ id: lane.id })
  const scroller = useRef<HTMLDivElement>(null)
  const list = useRef<HTMLUListElement>(null)
  const scrollKey = `${listing}:${lane.id}`
  const settling = useRef<{ id: string; until: number } | undefined>(undefined)
  const letGo = () => {
    settling.current = undefined
  }
  const virtualizer = useVirtualizer({
    count: lane.total,
    getScrollElement: () => scroller.current,
    estimateSize,
    initialOffset: () => (scrolledTo.get(scrollKey) ?? 0) * TYPICAL_CARD_HEIGHT,
    overscan: 3,
    useFlushSync: false,
  })
  const items = virtualizer.getVirtualItems()
  const start = items[0]?.index ?? 0
  const end = items.at(-1)?.index ?? 0
  const firstInView = virtualizer.range?.startIndex

  useEffect(() => actions.show(lane.id, start, end), [actions, lane, start, end])
  useEffect(() => {
    if (firstInView !== undefined) scrolledTo.set(scrollKey, firstInView)
  }, [scrollKey, firstInView])

  // Cards keep their elements when they change places, so each place is measured after every draw.
  useLayoutEffect(() => {
    const heights = [...(list.current?.children ?? [])].map((item) => (item as HTMLElement).offsetHeight)
    for (const [at, height] of heights.entries()) if (height > 0) virtualizer.resizeItem(start + at, height)
  })

  useLayoutEffect(() => {
    if (wanted?.status !== lane.id) return
    const index = locate([lane], wanted.id)?.index
    const card = cardIn(list.current, wanted.id)
    if (card) {
      if (wanted.focus) card.querySelector('button')?.focus({ preventScroll: true })
      settling.current = { id: wanted.id, until: performance.now() + SETTLING_MS }
      wantedCard.set(undefined)
    } else if (index !== undefined) virtualizer.scrollToIndex(index)
    else if (wanted.end) virtualizer.scrollToIndex(wanted.end === 'top' ? 0 : lane.total - 1)
  })

  // The cards around a revealed one are measured over the next draws, which can push it out of view again.
  useLayoutEffect(() => {
    if (settling.current && performance.now() < settling.current.until)
      reveal(cardIn(list.current, settling.current.id))
  })

  const drawn = items.map(({ index }) => rowAt(lane, index))
  const tabStop = drawn.find((row) => row && row.id === lastFocused) ?? rowAt(lane, firstInView ?? 0)

  return (
    <section className="kb-lane" aria-label={lane.label} data-drop={lane.unconfigured ? undefined : lane.id}>
      <div className="kb-lane-head">
        <StatusIcon status={lane.id} />
        <h2>{lane.label}</h2>
        <LaneCount lane={lane} />
        {lane.unconfigured ? (
          <Chip tone="warn">Not in the settings</Chip>
        ) : (
          <IconButton
            icon={Plus}
            label={`New ticket in ${lane.label}`}
            onClick={() => actions.add(lane.id)}
          />
        )}
      </div>
      <div
        ref={scroller}
        className="kb-lane-scroller"
        onWheel={letGo}
        onPointerDown={letGo}
        onKeyDownCapture={letGo}
      >
        <div ref={setNodeRef} style={{ height: virtualizer.getTotalSize() }}>
          <ul ref={list} style={{ transform: `translateY(${items[0]?.start ?? 0}px)` }}>
            {items.map(({ index, size }, at) => {
              const row = drawn[at]
              if (!row)
                return <li key={index} className="kb-card-pending" style={{ height: size }} aria-hidden />
              return (
                <li
                  key={row.id}
                  aria-posinset={index + 1}
                  aria-setsize={lane.total}
                  onFocus={() => setLastFocused(row.id)}
                >
                  <Card row={row} tabbable={row === tabStop} selected={row.id === shownTicket?.id} />
                </li>
              )
            })}
          </ul>
        </div>
      </div>
      <OlderWork lane={lane} />
    </section>
  )
})
