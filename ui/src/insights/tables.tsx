import { type ReactNode, useState } from 'react'
import { Person } from '../components/marks'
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
