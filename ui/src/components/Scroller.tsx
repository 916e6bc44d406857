import { type ReactNode, useCallback } from 'react'
import { usePaneId } from '../console/pane'
import { holdFocusedField, useKeptScroll } from '../lib/scroll'

interface ScrollerProps {
  /** What it shows. It comes back where it was left under this name. */
  name: string
  className?: string
  children: ReactNode
}

/** The part of a page that scrolls, by keyboard too. */
export function Scroller({ name, className = 'kb-sheet', children }: ScrollerProps) {
  const keepScroll = useKeptScroll(`${usePaneId()}:${name}`)
  const attach = useCallback(
    (scroller: HTMLDivElement) => {
      const stops = [keepScroll(scroller), holdFocusedField(scroller)]
      return () => {
        for (const stop of stops) stop?.()
      }
    },
    [keepScroll],
  )
  return (
    <div ref={attach} className={className} tabIndex={-1} data-scroller>
      {children}
    </div>
  )
}
