import { useVirtualizer } from '@tanstack/react-virtual'
import { ArrowDownToLine } from 'lucide-react'
import { type UIEvent, useCallback, useLayoutEffect, useRef, useState } from 'react'
import { Button } from '../components/Button'
import { TranscriptLine } from './TranscriptLine'
import type { Line } from './transcript-store'

const LINE_HEIGHT = 28
const AT_END_WITHIN = 4

/** Keeps to the end, until the reader scrolls up or unfolds something. */
export function TranscriptLines({ lines, isRunning }: { lines: Line[]; isRunning: boolean }) {
  const scroller = useRef<HTMLDivElement>(null)
  const lastGap = useRef({ top: 0, height: 0 })
  const [follows, setFollows] = useState(true)
  const [unfolded, setUnfolded] = useState<ReadonlySet<number>>(new Set())
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => lines[index]?.event.n ?? 0, [lines]),
    estimateSize: () => LINE_HEIGHT,
    overscan: 12,
    useFlushSync: false,
  })
  const height = virtualizer.getTotalSize()

  useLayoutEffect(() => {
    if (follows) scroller.current?.scrollTo(0, height)
  }, [follows, height])

  const onScroll = ({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: UIEvent) => {
    const before = lastGap.current
    lastGap.current = { top: scrollTop, height: scrollHeight }
    if (scrollHeight - clientHeight - scrollTop < AT_END_WITHIN) {
      if (scrollTop > before.top) setFollows(true)
    } else if (scrollTop < before.top && scrollHeight >= before.height) setFollows(false)
  }
  const toggle = useCallback((n: number) => {
    setFollows(false)
    setUnfolded(
      (before) => new Set(before.has(n) ? [...before].filter((other) => other !== n) : [...before, n]),
    )
  }, [])
  const hasMoreBelow =
    height - (virtualizer.scrollOffset ?? 0) > (virtualizer.scrollRect?.height ?? 0) + AT_END_WITHIN

  return (
    <div className="kb-transcript">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keys scroll it */}
      <div ref={scroller} role="log" aria-live="off" aria-label="Steps" tabIndex={0} onScroll={onScroll}>
        <ol style={{ height }}>
          {virtualizer.getVirtualItems().map(({ index, key, start }) => {
            const line = lines[index]
            return (
              line && (
                <li
                  key={key}
                  ref={virtualizer.measureElement}
                  data-index={index}
                  data-type={line.event.type}
                  title={new Date(line.event.at).toLocaleTimeString()}
                  style={{ top: start }}
                >
                  <TranscriptLine
                    line={line}
                    isRunning={isRunning}
                    isUnfolded={unfolded.has(line.event.n)}
                    onToggle={toggle}
                  />
                </li>
              )
            )
          })}
        </ol>
      </div>
      {!follows && hasMoreBelow && (
        <Button icon={ArrowDownToLine} onClick={() => setFollows(true)}>
          Latest
        </Button>
      )}
    </div>
  )
}
