import { ArrowDown, ArrowDownToLine, ArrowUp, ArrowUpToLine } from 'lucide-react'
import { Button } from '../components/Button'
import { Dialog } from '../components/Dialog'
import { StatusIcon } from '../components/marks'
import type { Row } from '../data/model'
import type { Place } from '../data/writes'
import { stepOption } from '../lib/keys'
import { type Lane, stepFrom } from './lanes'

interface MoveDialogProps {
  row: Row
  lanes: Lane[]
  filtered: boolean
  onMove(place: Place): void
  onClose(): void
}

/** Every move that dragging can make, as buttons. */
export function MoveDialog({ row, lanes, filtered, onMove, onClose }: MoveDialogProps) {
  const [up, down] = [stepFrom(lanes, row.id, 'up'), stepFrom(lanes, row.id, 'down')]
  // The first card in view need not be the first of its column.
  const hidesSome = filtered || !!lanes.find(({ id }) => id === row.status)?.older
  const others = lanes.filter((lane) => lane.id !== row.status && !lane.unconfigured)
  const go = (place: Place | undefined) => ({
    variant: 'ghost' as const,
    disabled: !place,
    onClick: () => {
      onClose()
      if (place) onMove(place)
    },
  })
  return (
    <Dialog title={`Move ${row.key}`} onClose={onClose}>
      <fieldset
        className="kb-menu"
        onKeyDown={(event) => {
          const buttons = [...event.currentTarget.querySelectorAll<HTMLElement>('button:enabled')]
          const next = stepOption(event.key, buttons.indexOf(event.target as HTMLElement), buttons.length)
          if (next !== undefined) buttons[next]?.focus()
        }}
      >
        {others.map((lane, at) => (
          <Button
            key={lane.id}
            data-initial-focus={at === 0 || undefined}
            {...go({ status: lane.id, index: 0 })}
          >
            <StatusIcon status={lane.id} />
            {lane.label}
          </Button>
        ))}
        <hr />
        <Button icon={ArrowUpToLine} {...go(up || hidesSome ? { status: row.status, index: 0 } : undefined)}>
          To the top
        </Button>
        <Button icon={ArrowUp} {...go(up)}>
          Up
        </Button>
        <Button icon={ArrowDown} {...go(down)}>
          Down
        </Button>
        <Button icon={ArrowDownToLine} {...go(down || hidesSome ? { status: row.status } : undefined)}>
          To the bottom
        </Button>
      </fieldset>
    </Dialog>
  )
}
