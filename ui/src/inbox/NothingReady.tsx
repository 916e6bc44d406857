import { Keys } from '../components/Prose'
import { Section } from '../components/Section'
import { columnLabel } from '../data/model'
import { useInfo } from '../data/runtime'
import type { Inbox } from './inbox'

type Readiness = Inbox['readiness']

const CAUSES: Record<Readiness['held_back'][number]['reason'], string> = {
  assigned: 'Assigned, so that nobody else takes it',
  blocked: 'Blocked by other tickets',
  on_hold: 'Paused, or not to start yet',
  waiting: 'Waiting for an answer',
  open_children: 'Waiting for its children',
  lapsed: 'Left after three lapsed claims',
  sample: 'Only a sample',
  wip_limit: 'Waiting for room under the limit of work in progress',
}

/** Why agents can take none of the tickets in the ready column. */
export function NothingReady({ status, ready, held_back }: Readiness) {
  const info = useInfo()
  if (!status || ready > 0 || held_back.length === 0) return null
  return (
    <Section title={`Nothing in ${columnLabel(info, status)} is ready`}>
      <ul className="kb-held-back">
        {held_back.map(({ reason, total, keys }) => (
          <li key={reason}>
            {CAUSES[reason]}: <Keys total={total} keys={keys} />
          </li>
        ))}
      </ul>
    </Section>
  )
}
