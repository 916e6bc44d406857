// A click must act on what the person aimed at, and not on what has just slid under the pointer.
import { type MouseEvent, useEffect, useLayoutEffect, useRef, useState } from 'react'

const SETTLE_MS = 500
const NOTICEABLE_PX = 8

function swallow(event: MouseEvent): void {
  event.preventDefault()
  event.stopPropagation()
}

let firstClicked: Element | null = null

/** Drops the second half of a double click if it lands on another control than the first, in any pane. */
export function dropStrayClick(event: MouseEvent): void {
  const control =
    event.target instanceof Element ? event.target.closest('button, a, label, [data-card]') : null
  if (event.detail === 1) firstClicked = control
  else if (event.detail > 1 && control !== firstClicked) swallow(event)
}

/** The props of something that ignores the pointer for a moment after each call of `noteShift`. */
export function useSettling() {
  const [shifts, setShifts] = useState(0)
  useEffect(() => {
    if (shifts === 0) return
    const timer = setTimeout(() => setShifts(0), SETTLE_MS)
    return () => clearTimeout(timer)
  }, [shifts])
  const settling = shifts > 0 || undefined
  const props = {
    'aria-disabled': settling,
    'data-settling': settling,
    // A key acts on the focus, which has moved with its button.
    onClickCapture: (event: MouseEvent) => settling && event.detail > 0 && swallow(event),
  }
  return { props, noteShift: () => setShifts(shifts + 1) }
}

/** The props of a button that acts at once. It ignores the pointer for a moment after its list has shifted. */
export function useSteady() {
  const ref = useRef<HTMLButtonElement>(null)
  const lastPlace = useRef<[number, number]>(undefined)
  const { props, noteShift } = useSettling()
  useLayoutEffect(() => {
    if (!ref.current) return
    const [left, top] = [ref.current.offsetLeft, ref.current.offsetTop]
    const [lastLeft, lastTop] = lastPlace.current ?? [left, top]
    lastPlace.current = [left, top]
    if (Math.hypot(left - lastLeft, top - lastTop) > NOTICEABLE_PX) noteShift()
  })
  return { ref, ...props }
}
