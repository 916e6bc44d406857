import { useCallback } from 'react'

interface Position {
  left: number
  top: number
  /** The `data-place` nearest to the top edge, and its distance from there. */
  landmark?: [name: string, distance: number]
}

const positions = new Map<string, Position>()

export const keptScrollTop = (name: string): number => positions.get(name)?.top ?? 0

const distanceOf = (element: Element, scroller: Element): number =>
  element.getBoundingClientRect().top - scroller.getBoundingClientRect().top

const placesIn = (scroller: Element) => [...scroller.querySelectorAll<HTMLElement>('[data-place]')]

function positionOf(scroller: HTMLElement): Position {
  const place = placesIn(scroller).findLast((element) => distanceOf(element, scroller) <= 0)
  const landmark: Position['landmark'] = place && [place.dataset.place ?? '', distanceOf(place, scroller)]
  return { left: scroller.scrollLeft, top: scroller.scrollTop, landmark }
}

function returnTo(scroller: HTMLElement, { left, top, landmark }: Position): void {
  scroller.scrollTo(left, top)
  // What lies above may have changed, or may not have loaded yet.
  const place = landmark && placesIn(scroller).find(({ dataset }) => dataset.place === landmark[0])
  if (place) scroller.scrollBy(0, distanceOf(place, scroller) - landmark[1])
}

/** The ref of a scroller that comes back where it was left, after a ticket or another view. */
export function useKeptScroll(name: string): (scroller: HTMLElement | null) => (() => void) | undefined {
  return useCallback(
    (scroller) => {
      if (!scroller) return undefined
      returnTo(scroller, positions.get(name) ?? { left: 0, top: 0 })
      return () => void positions.set(name, positionOf(scroller))
    },
    [name],
  )
}

/** Keeps the field that is being typed in where it is on the screen, while the content above it grows or shrinks. */
export function holdFocusedField(scroller: HTMLElement): () => void {
  let last: { field: Element; distance: number; depth: number } | undefined
  const hold = () => {
    const field = scroller.querySelector('textarea:focus')
    if (field && field === last?.field) {
      const distance = distanceOf(field, scroller)
      const wasPushed = Math.abs(distance + scroller.scrollTop - last.depth) >= 1
      const wasInView = last.distance < scroller.clientHeight && last.distance + field.clientHeight > 0
      if (wasPushed && wasInView) scroller.scrollBy(0, distance - last.distance)
    }
    const distance = field ? distanceOf(field, scroller) : 0
    last = field ? { field, distance, depth: distance + scroller.scrollTop } : undefined
  }
  const listening = new AbortController()
  scroller.addEventListener('scroll', hold, listening)
  scroller.addEventListener('focusin', hold, listening)
  const observer = new ResizeObserver(hold)
  for (const content of scroller.children) observer.observe(content)
  return () => {
    listening.abort()
    observer.disconnect()
  }
}
