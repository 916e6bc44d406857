import { useVirtualizer } from '@tanstack/react-virtual'
import { ArrowDown, ArrowUp } from 'lucide-react'
import {
  type KeyboardEvent,
  type MouseEvent,
  useCallback,
  useEffect,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
} from 'react'
import { usePaneId } from '../console/pane'
import { type Row, referenceTo } from '../data/model'
import { useInfo, useOpenTicket } from '../data/runtime'
import { useByWidth } from '../lib/hooks'
import { keptScrollTop, useKeptScroll } from '../lib/scroll'
import { useStore } from '../lib/store'
import type { Line } from './arrange'
import { Cells, COLUMNS } from './cells'
import type { Listing } from './list-query'
import { useListState } from './list-state'
import { type Press, usePresses } from './presses'
import { extended, isSelected, movedTo, toggled } from './selection'
import { ROW_HEIGHT, useSteadyLines } from './steady-lines'

/** Rows are asked for this far below those that are drawn. */
const AHEAD = 30

const estimateSize = () => ROW_HEIGHT
const columnsThatFit = (width: number): number => COLUMNS.filter(({ from }) => from <= width).length

interface TicketGridProps {
  listing: Listing
  /** The last read failed, so rows that are missing may never come. */
  hasFailed: boolean
  sort: string
  onSort(sort: string): void
  onEdit(): void
}

/** The table, of which only the rows on screen are drawn. The focus stays on it, and a cursor marks the row. */
export function TicketGrid({ listing, hasFailed, sort, onSort, onEdit }: TicketGridProps) {
  const { name, unfetched, reach } = listing
  const info = useInfo()
  const open = useOpenTicket()
  const store = useListState().selection
  const selection = useStore(store)
  const gridId = useId()
  const scroller = useRef<HTMLDivElement>(null)
  const grid = useRef<HTMLTableElement>(null)
  const { lines, bodyProps } = useSteadyLines(listing, scroller)
  const count = lines.length + unfetched
  const rows = useMemo(() => lines.flatMap(({ row }) => row ?? []), [lines])
  const columns = useByWidth(scroller, columnsThatFit)
  const scrollName = `${usePaneId()}:list:${name}`
  const keepScroll = useKeptScroll(scrollName)
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    initialOffset: () => keptScrollTop(scrollName),
    estimateSize,
    // The heading takes a row's height, and stays over the rows.
    paddingStart: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
    overscan: 10,
    useFlushSync: false,
  })
  const attach = useCallback(
    (element: HTMLDivElement | null) => {
      scroller.current = element
      return keepScroll(element)
    },
    [keepScroll],
  )
  const items = virtualizer.getVirtualItems()
  const drawnTo = (items.at(-1)?.index ?? 0) + 1
  useEffect(() => reach(drawnTo + AHEAD), [reach, drawnTo])
  const cursor = lines.findIndex(({ id }) => id === selection.cursor)
  const everything = unfetched === 0 && isSelected(selection, { rows })

  /** What a key does, and how many lines it needs for that. */
  const actionOf = ({ key, withShift, withMod }: Press): [act: () => void, needed: number] | undefined => {
    const { startIndex = 0, endIndex = 0 } = virtualizer.range ?? {}
    const select = (chosen: Row[]) =>
      store.set({ ids: new Set(chosen.map(({ id }) => id)), cursor: selection.cursor })
    if (withMod) return key === 'a' ? [() => select(rows), count] : undefined
    const line = lines[cursor]
    const step = (by: number) => (line ? cursor + by : startIndex)
    const page = Math.max(1, endIndex - startIndex - 1)
    const toggle = line ? () => store.set(toggled(selection, line)) : startIndex
    // A number is the line to go to.
    const keys: Record<string, number | (() => void) | undefined> = {
      ArrowDown: step(1),
      ArrowUp: step(-1),
      PageDown: step(page),
      PageUp: step(-page),
      Home: 0,
      End: count,
      ' ': toggle,
      x: toggle,
      e: onEdit,
      Enter: () => line?.row && open(referenceTo(info, line.row)),
      Escape: () => select([]),
    }
    const action = keys[key]
    // After Back, the cursor may be on a row that is in view and has not come yet.
    if (typeof action !== 'number') return action && [action, key === 'Enter' ? endIndex + 1 : 0]
    const index = Math.max(0, Math.min(action, count - 1))
    const go = () => {
      const to = lines[index]
      if (to) store.set(withShift ? extended(selection, lines, to) : movedTo(selection, to))
      virtualizer.scrollToIndex(index)
    }
    return [go, index + 1]
  }
  const { press, dropWaiting } = usePresses((next) => {
    const [act, needed = 0] = actionOf(next) ?? []
    if (unfetched === 0 || needed <= lines.length) act?.()
    else if (hasFailed) dropWaiting()
    else {
      reach(needed)
      return false
    }
    return true
  })
  // biome-ignore lint/correctness/useExhaustiveDependencies: keys were meant for the list that they were pressed in
  useLayoutEffect(dropWaiting, [name])

  const onKeyDown = (event: KeyboardEvent) => {
    const next = { key: event.key, withShift: event.shiftKey, withMod: event.metaKey || event.ctrlKey }
    if (event.target !== event.currentTarget || event.altKey || !actionOf(next)) return
    event.preventDefault()
    if (next.key === 'Escape') dropWaiting()
    press(next)
  }
  const click = (line: Line) => (event: MouseEvent) => {
    dropWaiting()
    if (event.target instanceof Element && event.target.closest('a')) return
    store.set(event.shiftKey ? extended(selection, lines, line) : toggled(selection, line))
    grid.current?.focus({ preventScroll: true })
  }

  return (
    <div ref={attach} className="kb-grid-scroller">
      <div style={{ height: virtualizer.getTotalSize() }}>
        <table
          ref={grid}
          // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: a table whose rows are selected is a grid
          role="grid"
          className="kb-grid"
          tabIndex={0}
          aria-label="Tickets"
          aria-multiselectable
          aria-rowcount={count + 1}
          aria-busy={drawnTo > lines.length}
          aria-activedescendant={
            items.some(({ index }) => index === cursor) ? `${gridId}-${cursor}` : undefined
          }
          onKeyDown={onKeyDown}
        >
          <thead>
            <tr aria-rowindex={1}>
              <th data-column="select">
                <label>
                  <input
                    type="checkbox"
                    aria-label="Select all"
                    checked={everything}
                    onChange={() => press(everything ? { key: 'Escape' } : { key: 'a', withMod: true })}
                  />
                </label>
              </th>
              {COLUMNS.slice(0, columns).map(({ id, label, first }) => {
                const order = sort === id ? 'ascending' : sort === `-${id}` ? 'descending' : undefined
                const Arrow = sort === id ? ArrowUp : ArrowDown
                return (
                  <th key={id} data-column={id} aria-sort={order}>
                    <button
                      type="button"
                      onClick={() => onSort(order ? (sort === id ? `-${id}` : id) : first)}
                    >
                      {label} {order && <Arrow size={12} aria-hidden />}
                    </button>
                  </th>
                )
              })}
            </tr>
          </thead>
          <tbody {...bodyProps}>
            <tr aria-hidden style={{ height: (items[0]?.index ?? 0) * ROW_HEIGHT }} />
            {items.map(({ index }) => {
              const line = lines[index]
              if (!line) {
                return (
                  <tr key={index} aria-hidden style={{ height: ROW_HEIGHT }}>
                    <td colSpan={columns + 1} className="kb-row-pending" />
                  </tr>
                )
              }
              const selected = isSelected(selection, line)
              return (
                <tr
                  key={line.id}
                  id={`${gridId}-${index}`}
                  aria-rowindex={index + 2}
                  aria-selected={selected}
                  data-cursor={index === cursor || undefined}
                  style={{ height: ROW_HEIGHT }}
                  onClick={click(line)}
                >
                  <td data-column="select">
                    <input
                      type="checkbox"
                      aria-label={`Select ${line.row ? line.row.key : `the group ${line.heading}`}`}
                      tabIndex={-1}
                      checked={selected}
                      readOnly
                    />
                  </td>
                  {line.row ? (
                    <Cells row={line.row} columns={columns} />
                  ) : (
                    <td colSpan={columns} data-column="group">
                      <div>
                        <b className="kb-line-title">{line.heading}</b>{' '}
                        <span className="kb-count">{line.rows.length}</span>
                      </div>
                    </td>
                  )}
                </tr>
              )
            })}
          </tbody>
        </table>
      </div>
    </div>
  )
}
