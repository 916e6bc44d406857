import { Banner } from '../components/feedback'
import { StateChip } from '../components/work-chips'
import type { Row } from '../data/model'
import { LandButton } from '../review/LandButton'
import { Fitness, Wait } from '../work/Fitness'
import { type SectionProps, Tickets } from './sections'

const below = ({ work }: Row) => (
  <>
    <Fitness work={work} />
    <Wait work={work} />
  </>
)

export function Unlanded({ inbox, action, more }: SectionProps) {
  const details = (row: Row) => <LandButton ticket={row} action={action} />
  return (
    <Tickets
      title="Done, and not in the base"
      list={inbox.unlanded}
      more={more}
      details={details}
      below={below}
    />
  )
}

/** Work on its way to the person, and from them to the base. */
export function InTheGate({ inbox, action, more }: SectionProps) {
  const details = (row: Row) => (
    <>
      {row.work && <StateChip work={row.work} />}
      <LandButton ticket={row} action={action} isUnattended={inbox.unattended} />
    </>
  )
  return (
    <>
      {inbox.unattended && (
        <Banner tone="neutral">
          Nothing is at work on these. Start a run, or use “kanban land” for what needs no agent.
        </Banner>
      )}
      <Tickets title="Being checked" list={inbox.checking} more={more} details={details} below={below} />
      <Tickets title="Landing" list={inbox.landing} more={more} details={details} below={below} />
    </>
  )
}
