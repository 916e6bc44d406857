import { type RefObject, useEffect, useLayoutEffect, useRef, useState } from 'react'

export function useDebounced<T>(value: T, delayMs: number): T {
  const [settled, setSettled] = useState(value)
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delayMs)
    return () => clearTimeout(timer)
  }, [value, delayMs])
  return settled
}

/** Something that follows from an element's width. It draws again only when that changes. */
export function useByWidth<T>(element: RefObject<HTMLElement | null>, derive: (width: number) => T): T {
  const [value, setValue] = useState(() => derive(Number.POSITIVE_INFINITY))
  useLayoutEffect(() => {
    const target = element.current
    if (!target) return
    const measure = () => setValue(derive(target.offsetWidth))
    const observer = new ResizeObserver(measure)
    measure()
    observer.observe(target)
    return () => observer.disconnect()
  }, [element, derive])
  return value
}

/** Whether an element has ever been within so many pixels of its scroller's view. */
export function useNear(element: RefObject<HTMLElement | null>, pixels = 1200): boolean {
  const [isNear, setNear] = useState(false)
  useEffect(() => {
    if (!element.current || isNear) return
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setNear(true),
      { root: element.current.closest('[data-scroller]'), rootMargin: `${pixels}px 0px` },
    )
    observer.observe(element.current)
    return () => observer.disconnect()
  }, [element, pixels, isNear])
  return isNear
}

/** The value of the last render, for callbacks that outlive it. */
export function useLatest<T>(value: T): { readonly current: T } {
  const latest = useRef(value)
  useLayoutEffect(() => {
    latest.current = value
  })
  return latest
}
