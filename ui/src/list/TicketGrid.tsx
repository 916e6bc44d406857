import { useVirtualizer } from '@tanstack/react-virtual'
import { ArrowDown, ArrowUp } from 'lucide-react'
import { type KeyboardEvent, type MouseEvent, useCallback, useId, useMemo, useRef } from 'react'
import { usePaneId } from '../console/pane'
import { referenceTo } from '../data/model'
import { useInfo, useOpenTicket } from '../data/runtime'
import { useByWidth } from '../lib/hooks'
import { keptScrollTop, useKeptScroll } from '../lib/scroll'
import { useStore } from '../lib/store'
import type { Line } from './arrange'
import { Cells, COLUMNS } from './cells'
import { useListState } from './list-state'
import { extended, isSelected, movedTo, toggled } from './selection'
import { ROW_HEIGHT, useSteadyLines } from './steady-lines'

const estimateSize = () => ROW_HEIGHT
const columnsThatFit = (width: number): number => COLUMNS.filter(({ from }) => from <= width).length

interface TicketGridProps {
  /** What it shows. It comes back where it was left under this name. */
  name: string
  lines: Line[]
  sort: string
  onSort(sort: string): void
  onEdit(): void
}

/** The table, of which only the rows on screen are drawn. The focus stays on it, and a cursor marks the row. */
export function TicketGrid({ name, lines: liveLines, sort, onSort, onEdit }: TicketGridProps) {
  const info = useInfo()
  const open = useOpenTicket()
  const store = useListState().selection
  const selection = useStore(store)
  const gridId = useId()
  const scroller = useRef<HTMLDivElement>(null)
  const grid = useRef<HTMLTableElement>(null)
  const { lines, bodyProps } = useSteadyLines(liveLines, name, scroller)
  const rows = useMemo(() => lines.flatMap(({ row }) => row ?? []), [lines])
  const columns = useByWidth(scroller, columnsThatFit)
  const scrollName = `${usePaneId()}:list:${name}`
  const keepScroll = useKeptScroll(scrollName)
  const virtualizer = useVirtualizer({
    count: lines.length,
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
  const cursor = lines.findIndex(({ id }) => id === selection.cursor)
  const everything = isSelected(selection, { rows })
  const selectAll = (all: boolean) =>
    store.set({ ids: new Set(all ? rows.map(({ id }) => id) : []), cursor: selection.cursor })

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== event.currentTarget || event.altKey) return
    const { startIndex = 0, endIndex = 0 } = virtualizer.range ?? {}
    const step = (by: number) => () => go(cursor < 0 ? startIndex : cursor + by)
    const go = (wanted: number) => {
      const index = Math.max(0, Math.min(wanted, lines.length - 1))
      const to = lines[index]
      if (to) store.set(event.shiftKey ? extended(selection, lines, to) : movedTo(selection, to))
      virtualizer.scrollToIndex(index)
    }
    const line = lines[cursor]
    const toggle = line ? () => store.set(toggled(selection, line)) : step(0)
    const page = Math.max(1, endIndex - startIndex - 1)
    const keys: Record<string, (() => void) | undefined> =
      event.metaKey || event.ctrlKey
        ? { a: () => selectAll(true) }
        : {
            ArrowDown: step(1),
            ArrowUp: step(-1),
            PageDown: step(page),
            PageUp: step(-page),
            Home: () => go(0),
            End: () => go(lines.length),
            ' ': toggle,
            x: toggle,
            e: onEdit,
            Enter: () => line?.row && open(referenceTo(info, line.row)),
            Escape: () => selectAll(false),
          }
    if (!keys[event.key]) return
    event.preventDefault()
    keys[event.key]?.()
  }
  const click = (line: Line) => (event: MouseEvent) => {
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
          aria-rowcount={lines.length + 1}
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
                    onChange={() => selectAll(!everything)}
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
              if (!line) return null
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
