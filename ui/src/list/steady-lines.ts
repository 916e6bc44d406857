import { type RefObject, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react'
import { useSettling } from '../lib/clicks'
import type { Line } from './arrange'
import type { Listing } from './list-query'

export const ROW_HEIGHT = 40

/** How long after the pointer's last movement someone is taken to be aiming. */
const AIMING_MS = 1200

/** How far the lines in view have moved together, and whether any has moved otherwise. */
export function shiftOf(before: Pick<Line, 'id'>[], after: Pick<Line, 'id'>[], first: number, count: number) {
  const places = new Map(after.map(({ id }, at) => [id, at]))
  const shifts = before
    .slice(first, first + count)
    .map(({ id }, at) => (places.get(id) ?? Number.NaN) - first - at)
  const common = shifts.filter(Number.isFinite).sort((one, other) => one - other)
  // At the very top, what arrives is meant to be seen.
  const by = first === 0 ? 0 : (common[Math.floor(common.length / 2)] ?? 0)
  return { by, isUneven: shifts.some((shift) => shift !== by) }
}

/**
 * Keeps live changes from moving a row out from under a click.
 *
 * The order waits while the pointer moves over the rows, the scroll position follows those in view, and rows that
 * move even so ignore clicks for a moment. A new `name` is another list, which is shown at once.
 */
export function useSteadyLines(
  { lines: live, name, extent }: Listing,
  scroller: RefObject<HTMLElement | null>,
) {
  // Rows that were fetched further down do not wait.
  const fetched = `${extent} of ${name}`
  const [held, setHeld] = useState<{ fetched: string; lines: Line[] }>()
  const timer = useRef<number>(undefined)
  const lines = useMemo(() => {
    if (held?.fetched !== fetched || held.lines === live) return live
    const fresh = new Map(live.map((line) => [line.id, line]))
    return held.lines.map((line) => fresh.get(line.id) ?? line)
  }, [held, fetched, live])

  const { props, noteShift } = useSettling()
  const drawn = useRef({ name, lines })
  useLayoutEffect(() => {
    const [before, element] = [drawn.current, scroller.current]
    drawn.current = { name, lines }
    if (!element || before.name !== name || before.lines === lines) return
    const [first, count] = [element.scrollTop / ROW_HEIGHT, element.clientHeight / ROW_HEIGHT]
    const { by, isUneven } = shiftOf(before.lines, lines, Math.floor(first), Math.ceil(count))
    if (by !== 0) element.scrollBy(0, by * ROW_HEIGHT)
    if (isUneven) noteShift()
  })

  useEffect(() => () => clearTimeout(timer.current), [])
  const release = () => setHeld(undefined)
  const hold = () => {
    if (held?.fetched !== fetched) setHeld({ fetched, lines })
    clearTimeout(timer.current)
    timer.current = setTimeout(release, AIMING_MS)
  }
  return { lines, bodyProps: { ...props, onPointerMove: hold, onPointerDown: hold, onMouseLeave: release } }
}
