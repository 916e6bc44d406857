import { memo } from 'react'
import { LabelChips } from '../components/Chips'
import { FoundIn } from '../components/FoundIn'
import { GroupingChips } from '../components/grouping-chips'
import { Person, PriorityIcon, StatusIcon } from '../components/marks'
import { TicketLink } from '../components/Prose'
import { Time } from '../components/Time'
import { WorkChips } from '../components/work-chips'
import { columnLabel, type Row } from '../data/model'
import { useInfo } from '../data/runtime'
import { capitalized } from '../lib/text'

/** `first` is the order of the first click on a heading, and `from` the least width that shows the column. */
export const COLUMNS = [
  { id: 'key', label: 'Key', first: 'key', from: 0 },
  { id: 'title', label: 'Title', first: 'title', from: 0 },
  { id: 'status', label: 'Status', first: 'status', from: 0 },
  { id: 'priority', label: 'Priority', first: '-priority', from: 560 },
  { id: 'assignee', label: 'Assignee', first: 'assignee', from: 720 },
  { id: 'parent', label: 'Parent', first: 'parent', from: 920 },
  { id: 'updated', label: 'Updated', first: '-updated', from: 1040 },
] as const

/** A ticket's first `columns` cells. */
export const Cells = memo(function Cells({ row, columns }: { row: Row; columns: number }) {
  const status = columnLabel(useInfo(), row.status)
  const cells = {
    key: <span className="kb-key">{row.key}</span>,
    title: (
      <>
        <span className="kb-titled">
          <TicketLink to={row} className="kb-line-title" tabIndex={-1}>
            {row.title}
          </TicketLink>
          <FoundIn row={row} />
        </span>
        <span className="kb-row-work">
          <WorkChips work={row.work} />
        </span>
        <span className="kb-row-labels" title={row.labels.join(', ')}>
          <GroupingChips row={row} />
          <LabelChips row={row} />
        </span>
      </>
    ),
    status: (
      <>
        <StatusIcon status={row.status} />
        <span className="kb-line-title">{status}</span>
      </>
    ),
    priority: (
      <>
        <PriorityIcon priority={row.priority} />
        <span className="kb-line-title">{capitalized(row.priority)}</span>
      </>
    ),
    assignee: row.assignee && <Person name={row.assignee} />,
    parent: <span className="kb-key">{row.parent_key}</span>,
    updated: <Time at={row.updated_at} />,
  }
  return COLUMNS.slice(0, columns).map(({ id }) => (
    <td key={id} data-column={id}>
      <div>{cells[id]}</div>
    </td>
  ))
})
