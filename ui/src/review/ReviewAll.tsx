import { ListChecks } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { Button } from '../components/Button'
import { Dialog } from '../components/Dialog'
import { Empty, Skeleton } from '../components/feedback'
import { usePaneId } from '../console/pane'
import type { TicketList } from '../data/model'
import { useStored } from '../lib/stored'
import { ReviewSheet } from './ReviewSheet'
import type { Verdict } from './verdicts'

interface Walk {
  /** It stays on the screen, whatever becomes of the queue. */
  current?: string
  done: Record<string, Verdict | 'skipped'>
}

type Queue = Pick<TicketList, 'tickets' | 'total'>

function tallyOf({ done }: Walk): string {
  const outcomes = Object.values(done)
  const count = (outcome: string) => `${outcomes.filter((other) => other === outcome).length} ${outcome}`
  return `${['accepted', 'sent back', 'skipped'].map(count).join(', ')}.`
}

/** Walks the tickets in review, in the board's order. A reload comes back to the same one. */
export function useReviewAll(
  { tickets, total }: Queue,
  more: () => void,
): { button: ReactNode; dialog: ReactNode } {
  const [walk, setWalk] = useStored<Walk | null>(`kanban:review-all:${usePaneId()}`, null, 'tab')
  const left = tickets.filter(({ id }) => !walk?.done[id] && id !== walk?.current)
  const [next, unlisted] = [left[0]?.id, total - tickets.length]
  useEffect(() => {
    if (!walk || walk.current) return
    if (next) setWalk({ ...walk, current: next })
    else if (unlisted > 0) more()
  }, [walk, setWalk, next, unlisted, more])

  const close = () => setWalk(null)
  const dialog = (walk: Walk) => {
    const { current, done } = walk
    const place = Object.keys(done).length + 1
    const onNext = (verdict?: Verdict) =>
      current && setWalk({ done: { ...done, [current]: verdict ?? 'skipped' } })
    const back = (
      <Button ref={(button) => button?.focus()} onClick={close}>
        Back to Needs you
      </Button>
    )
    return (
      <Dialog
        title={current ? `Review ${place} of ${place + left.length + unlisted}` : 'Review'}
        size="screen"
        onClose={close}
      >
        {current ? (
          <ReviewSheet key={current} id={current} canSkip onNext={onNext} />
        ) : next || unlisted > 0 ? (
          <Skeleton />
        ) : (
          <Empty icon={ListChecks} title="That was the last one" actions={back}>
            {tallyOf(walk)}
          </Empty>
        )}
      </Dialog>
    )
  }
  return {
    button: (
      <Button icon={ListChecks} onClick={() => setWalk({ done: {} })}>
        Review all
      </Button>
    ),
    dialog: walk && dialog(walk),
  }
}
