import { EventLine } from '../components/EventLine'
import { TicketName } from '../components/Prose'
import type { Entry } from '../data/model'

/** Entries in runs, each under the name of its ticket. */
export function FeedEntries({ entries }: { entries: Entry[] }) {
  const runs: [Entry, ...Entry[]][] = []
  for (const entry of entries) {
    const run = runs.at(-1)
    if (run?.[0].ticket_id === entry.ticket_id) run.push(entry)
    else runs.push([entry])
  }
  return (
    <ol className="kb-feed">
      {runs.map((run) => {
        const { ticket_id: id, ticket_key: key, ticket_title: title } = run[0]
        return (
          <li key={run.at(-1)?.id}>
            {key && <TicketName to={{ id, key }}>{title}</TicketName>}
            {run.map((entry) => (
              <EventLine key={entry.id} entry={entry} />
            ))}
          </li>
        )
      })}
    </ol>
  )
}
