import { Bot, CircleX, GitBranch, GitMerge, Unlink } from 'lucide-react'
import type { Work, WorkState } from '../data/model'
import { linesText, sizeText } from '../work/words'
import { Chip, type ChipProps } from './Chip'

/** The other states have none, since the column or another chip says as much. */
const BADGES: Partial<Record<WorkState, ChipProps>> = {
  running: { tone: 'ok', icon: Bot, children: 'Agent running' },
  failed: { tone: 'alert', icon: CircleX, children: 'Failed', meaning: 'Failed: a person must look' },
  stale: {
    tone: 'warn',
    icon: Unlink,
    children: 'Stale',
    meaning: 'Stale: the work that it stands on has changed',
  },
  unlanded: { tone: 'warn', icon: GitBranch, children: 'Not in the base' },
  landed: { tone: 'ok', icon: GitMerge, children: 'Landed' },
}

export function StateChip({ work }: { work: Work }) {
  const badge = work.state && BADGES[work.state]
  return badge && <Chip {...badge} />
}

function SizeChip({ work }: { work: Work }) {
  const size = sizeText(work)
  if (!size) return null
  return work.files === 0 ? <Chip tone="warn">{size}</Chip> : <Chip meaning={size}>{linesText(work)}</Chip>
}

/** How a run's work on a ticket stands, and how large it is. */
export function WorkChips({ work }: { work?: Work | null }) {
  if (!work) return null
  return (
    <>
      <StateChip work={work} />
      <SizeChip work={work} />
    </>
  )
}
