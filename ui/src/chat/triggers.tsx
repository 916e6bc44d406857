import type { ReactNode } from 'react'
import { Chip } from '../components/Chip'
import { CommentView } from '../components/CommentView'
import { EventLine } from '../components/EventLine'
import type { TriggerActivity } from '../console/types'
import type { Runtime } from '../data/runtime'
import { isRecord } from '../lib/shapes'
import { isBrief, isComment, isEntry } from './recognize'
import { TicketCard } from './TicketCard'

const FILTERS: Record<string, string> = {
  ticket_id: 'ticket',
  parent_id: 'family of',
  events: 'events',
  to_status: 'moved to',
  assignee: 'assignee',
  author: 'by',
  exclude_author: 'not by',
  exclude_actor: 'not by',
}

function filtersOf(config: unknown): string[] {
  if (!isRecord(config)) return []
  const named = Object.entries(FILTERS).map(([field, words]) => [
    words,
    [config[field] ?? []].flat().join(', '),
  ])
  const filters = named.filter(([, value]) => value).map((pair) => pair.join(' '))
  return config.root_only === true ? [...filters, 'no replies'] : filters
}

function headlineOf({ triggerType, config, payload }: TriggerActivity): string {
  if (isRecord(payload) && payload.event && payload.ticket_key)
    return `${payload.event} · ${payload.ticket_key}`
  const watched = (isRecord(config) && (config.ticket_id || config.parent_id)) || 'every ticket'
  return `${triggerType === 'kanban:comment' ? 'Comments' : 'Changes'} · ${watched}`
}

export const renderTriggerLine = (activity: TriggerActivity): ReactNode => <span>{headlineOf(activity)}</span>

export function renderTrigger({ openPane }: Runtime, activity: TriggerActivity): ReactNode {
  const {
    ticket,
    comment,
    activity: entry,
  } = isRecord(activity.payload) ? activity.payload : ({} as Record<string, unknown>)
  return (
    <div className="kb-root kb-trigger">
      <div className="kb-chips">
        <b>{headlineOf(activity)}</b>
        {filtersOf(activity.config).map((filter) => (
          <Chip key={filter}>{filter}</Chip>
        ))}
      </div>
      {isBrief(ticket) && (
        <TicketCard row={ticket} onOpen={() => openPane(ticket.key)}>
          {isComment(comment) ? (
            <CommentView comment={comment} />
          ) : (
            isEntry(entry) && <EventLine entry={entry} />
          )}
        </TicketCard>
      )}
    </div>
  )
}
