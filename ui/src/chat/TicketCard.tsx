import type { ReactNode } from 'react'
import { Chips } from '../components/Chips'
import { Person, StatusIcon } from '../components/marks'
import { type Brief, columnLabel } from '../data/model'
import { useInfo } from '../data/runtime'

interface TicketCardProps {
  row: Brief
  verb?: string
  onOpen(): void
  children?: ReactNode
}

/** A ticket in a chat: a result, a trigger's payload or a mention. */
export function TicketCard({ row, verb, onOpen, children }: TicketCardProps) {
  const info = useInfo()
  const face = (
    <>
      <span className="kb-card-top">
        {verb && <b>{verb}</b>} <span className="kb-key">{row.key}</span>{' '}
        <span className="kb-card-status">
          <StatusIcon status={row.status} />
          {columnLabel(info, row.status)}
        </span>{' '}
        {row.assignee && <Person name={row.assignee} />}
      </span>{' '}
      <span className="kb-card-title">{row.title}</span> <Chips row={row} />
    </>
  )
  return (
    <div className="kb-root kb-chat">
      <button type="button" className="kb-chat-face" onClick={onOpen}>
        {face}
      </button>
      {children && <div className="kb-chat-more">{children}</div>}
    </div>
  )
}
