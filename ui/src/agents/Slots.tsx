import { TicketName } from '../components/Prose'
import { counted } from '../lib/text'
import { costText } from '../work/cost'
import { durationText } from '../work/words'
import type { Runner } from './runs'

function Slot({ slot }: { slot: Runner['slots'][number] }) {
  const { actor, agent, model, ticket_id, key, title, started_at, last_step } = slot
  const time = durationText(Date.now() - Date.parse(started_at))
  return (
    <li>
      <TicketName to={{ id: ticket_id, key }}>{title}</TicketName>
      <p className="kb-slot-step">{last_step || 'Starting…'}</p>
      <p className="kb-hint">{[actor, agent, model, time, costText(slot)].filter(Boolean).join(' · ')}</p>
    </li>
  )
}

export function Slots({ runner: { slots, agents } }: { runner: Runner }) {
  const free = agents - slots.length
  return (
    <>
      <ul className="kb-slots" aria-label="Slots">
        {slots.map((slot) => (
          <Slot key={slot.attempt} slot={slot} />
        ))}
      </ul>
      {free > 0 && <p className="kb-faint">{counted(free, 'free slot')}</p>}
    </>
  )
}
