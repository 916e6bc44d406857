import { type MouseEvent, type PointerEvent, useRef, useState } from 'react'

/** By the library's keys of the lines. */
export interface Selection {
  from: string
  to: string
}

const keyAt = (element: unknown): string | undefined =>
  element instanceof Element
    ? element.closest<HTMLElement>('[data-change-key]')?.dataset.changeKey
    : undefined

/**
 * Choosing lines by mouse or finger: a click on one, or a drag along the numbers.
 *
 * A drag through the code selects text, which may be for copying, so it only offers a remark.
 */
export function useLineSelection(onChosen: (selection: Selection) => void) {
  const [selection, select] = useState<Selection & { isOffered?: boolean }>()
  const press = useRef<Selection & { isOnNumbers: boolean }>(undefined)
  const handlers = {
    onPointerDown({ target, button, shiftKey }: PointerEvent) {
      const key = button === 0 && keyAt(target)
      const isOnNumbers = target instanceof Element && !!target.closest('.diff-gutter')
      press.current = key ? { from: (shiftKey && selection?.from) || key, to: key, isOnNumbers } : undefined
    },
    onPointerMove({ clientX, clientY, currentTarget, buttons }: PointerEvent) {
      if (!press.current || buttons === 0) return
      // A finger's events all go to where it came down.
      const element = document.elementFromPoint(clientX, clientY)
      const to = currentTarget.contains(element) && keyAt(element)
      if (!to || to === press.current.to) return
      press.current.to = to
      select({ ...press.current })
    },
    onPointerUp() {
      const drag = press.current
      if (!drag || drag.from === drag.to) return
      press.current = undefined
      select({ ...drag, isOffered: !drag.isOnNumbers })
      if (drag.isOnNumbers) onChosen(drag)
    },
    onPointerCancel() {
      press.current = undefined
    },
    onClick({ detail }: MouseEvent) {
      const click = press.current
      press.current = undefined
      // The second half of a double click takes the focus from the remark, and has to give it back.
      const isSelecting = detail < 2 && getSelection()?.isCollapsed === false
      if (!click || (isSelecting && !click.isOnNumbers)) return
      select(click)
      onChosen(click)
    },
  }
  return { selection, select, handlers }
}
