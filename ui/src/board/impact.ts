import { type ChangeEvent, changeOf, changesStanding, type Info, isFinished, type Row } from '../data/model'
import { type Lane, locate } from './lanes'

/** Whether the event's row can replace the one on screen, with no effect on any lane's order. */
export const staysInPlace = (event: ChangeEvent): boolean =>
  !changesStanding(event) && event.event !== 'ticket.created' && event.event !== 'ticket.moved'

/** The lanes that an event leaves out of date: its ticket's, and those of rows that count it. */
export function lanesAffected(
  lanes: Lane[],
  event: ChangeEvent,
  filtered: boolean,
  info: Info | undefined,
): string[] {
  const { ticket } = event
  const shown = locate(lanes, ticket.id)
  const from = changeOf(event, 'status')?.from
  // Rows do not list finished blockers, so any of them may be blocked again.
  const reopened = isFinished(info, from) || event.event === 'ticket.restored'
  const editedOnDisk =
    !event.activity && !(shown?.lane.id === ticket.status && event.event === 'ticket.moved')
  if (reopened || editedOnDisk) return lanes.map(({ id }) => id)

  const formerParent = changeOf(event, 'parent_id')
  const recounted = changesStanding(event) || event.event === 'ticket.created' || formerParent !== undefined
  const counts = (row: Row) =>
    row.id === ticket.parent_id || row.key === formerParent?.from || row.blockers?.includes(ticket.key)
  // Children are held and freed with their parent, and most get no event of their own.
  const reheld = changesStanding(event) || changeOf(event, 'paused') || changeOf(event, 'not_before')
  const isChild = (row: Row) => row.parent_id === ticket.id
  const rearranged = filtered || !staysInPlace(event) || (shown && shown.lane.id !== ticket.status)
  const own = rearranged ? [ticket.status, from, shown?.lane.id] : []
  return lanes
    .filter(
      (lane) =>
        own.includes(lane.id) || (recounted && lane.rows.some(counts)) || (reheld && lane.rows.some(isChild)),
    )
    .map(({ id }) => id)
}
