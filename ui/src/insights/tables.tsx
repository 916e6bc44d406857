import { type ReactNode, useState } from 'react'
import { Person } from '../components/marks'
import type { Cost } from '../data/model'
import { costText } from '../work/cost'
import { duration, type Metrics } from './figures'

interface TableProps {
  label: string
  head: string[]
  rows: [key: string, ...cells: ReactNode[]][]
}

function FigureTable({ label, head, rows }: TableProps) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keys scroll it
    <div className="kb-figures" tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {[...head.entries()].map(([column, name]) => (
              <th key={column}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([key, ...cells]) => (
            <tr key={key}>
              {[...cells.entries()].map(([column, cell]) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}

/** A chart's figures as text. They can be thousands, so they are drawn only once unfolded. */
export function AsTable(table: TableProps) {
  const [open, setOpen] = useState(false)
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Show as a table</summary>
      {open && <FigureTable {...table} />}
    </details>
  )
}

export function ActorTable({ actors }: Pick<Metrics, 'actors'>) {
  return (
    <FigureTable
      label="By actor"
      head={['Actor', 'Finished', 'Sent back', 'Waited for answers']}
      rows={actors.map(({ actor, finished, sent_back, waiting_seconds }) => [
        actor,
        <Person key={actor} name={actor} />,
        finished,
        sent_back,
        duration(waiting_seconds || null),
      ])}
    />
  )
}

const reported = (cost: Cost): string => costText(cost) || 'Not reported'

export function ProfileTable({ profiles }: Pick<Metrics, 'profiles'>) {
  return (
    <FigureTable
      label="By profile"
      head={['Profile', 'Attempts', 'Cost', 'Accepted at first review', 'Landed', 'Cost of a landed ticket']}
      rows={profiles.map(({ profile, attempts, cost, reviewed, accepted_first, landed, cost_per_landed }) => [
        profile,
        profile,
        attempts,
        reported(cost),
        reviewed
          ? `${Math.round((100 * accepted_first) / reviewed)}% (${accepted_first} of ${reviewed})`
          : '–',
        landed,
        landed ? reported(cost_per_landed) : '–',
      ])}
    />
  )
}
