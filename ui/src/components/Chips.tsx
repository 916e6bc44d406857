import {
  Ban,
  ClockAlert,
  ListChecks,
  ListTree,
  type LucideIcon,
  MessageCircleQuestionMark,
  MessageSquare,
  Trash2,
} from 'lucide-react'
import type { Brief, Tally } from '../data/model'
import { capitalized, counted } from '../lib/text'
import { Chip } from './Chip'
import { GroupingChips } from './grouping-chips'
import { PriorityIcon } from './marks'
import { OnHoldChip, PlanChips } from './plan-chips'
import { WorkChips } from './work-chips'

function TallyChip({ tally, icon, what }: { tally?: Tally | null; icon: LucideIcon; what: string }) {
  if (!tally) return null
  const { done, total } = tally
  return (
    <Chip tone={done === total ? 'ok' : 'bare'} icon={icon} meaning={`${done} of ${total} ${what}`}>
      {done}/{total}
    </Chip>
  )
}

const PRIORITY_TONES: Record<string, string> = { urgent: 'alert', high: 'warn', medium: 'bare' }
const LABELS_SHOWN = 3

/** What holds a ticket up. */
export function HoldChips({ row }: { row: Brief }) {
  const [blocker, ...others] = row.blockers ?? []
  return (
    <>
      {row.deleted_at && (
        <Chip tone="alert" icon={Trash2}>
          Deleted
        </Chip>
      )}
      <WorkChips work={row.work} />
      {row.waiting && (
        <Chip tone="accent" icon={MessageCircleQuestionMark} meaning="Waiting for a decision">
          Waiting
        </Chip>
      )}
      {row.stalled && (
        <Chip tone="warn" icon={ClockAlert} meaning="Stalled: the claim has lapsed">
          Stalled
        </Chip>
      )}
      <OnHoldChip row={row} />
      {blocker && (
        <Chip icon={Ban} meaning={`Blocked by ${row.blockers?.join(', ')}`}>
          Blocked by {blocker}
          {others.length > 0 && ` +${others.length}`}
        </Chip>
      )}
    </>
  )
}

export function LabelChips({ row }: { row: Brief }) {
  const labels = [...new Set(row.labels)]
  const hidden = labels.slice(LABELS_SHOWN)
  return (
    <>
      {labels.slice(0, LABELS_SHOWN).map((label) => (
        <Chip key={label}>{label}</Chip>
      ))}
      {hidden.length > 0 && <Chip meaning={`More labels: ${hidden.join(', ')}`}>+{hidden.length}</Chip>}
    </>
  )
}

/** Everything that a card says about a ticket below its title. */
export function Chips({ row }: { row: Brief }) {
  return (
    <span className="kb-chips">
      {row.priority !== 'low' && (
        <span className="kb-chip" data-tone={PRIORITY_TONES[row.priority] ?? 'neutral'} title="Priority">
          <PriorityIcon priority={row.priority} />
          <span>{capitalized(row.priority)}</span>
        </span>
      )}
      <HoldChips row={row} />
      <PlanChips row={row} />
      <GroupingChips row={row} />
      <LabelChips row={row} />
      <span className="kb-tallies">
        <TallyChip tally={row.checked} icon={ListChecks} what="conditions met" />
        <TallyChip tally={row.progress} icon={ListTree} what="children done" />
        {!!row.comment_count && (
          <Chip tone="bare" icon={MessageSquare} meaning={counted(row.comment_count, 'comment')}>
            {row.comment_count}
          </Chip>
        )}
      </span>
    </span>
  )
}
