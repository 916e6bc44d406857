import { useCallback } from 'react'
import { Chip } from '../components/Chip'
import { Loading } from '../components/feedback'
import { TicketName } from '../components/Prose'
import { Section } from '../components/Section'
import type { Api } from '../data/api'
import { namesOf, type Outlook } from '../data/groupings'
import { useInfo } from '../data/runtime'
import { dueText } from '../lib/dates'
import { counted } from '../lib/text'
import { BurnUp } from './BurnUp'
import { useFollowed } from './queries'

export const useOutlook = (id: string) =>
  useFollowed(useCallback((api: Api) => api.read('release::outlook', { id }), [id]))

function Likely({ outlook: { forecast, at_board_pace, release } }: { outlook: Outlook }) {
  if (release.released_at || release.done === release.total) return null
  if (!forecast)
    return <p className="kb-faint">Too little has been finished lately to tell when it will be done.</p>
  const { earliest, latest, tickets, days } = forecast
  const target = release.target_at ?? latest
  const pace = `${counted(tickets, 'ticket')} in ${counted(days, 'day')}`
  return (
    <p>
      Likely done <b>{[...new Set([earliest, latest])].map(dueText).join(' to ')}</b>{' '}
      {target < latest && (
        <Chip tone={target < earliest ? 'alert' : 'warn'}>
          {target < earliest ? 'After its target' : 'May miss its target'}
        </Chip>
      )}{' '}
      <span className="kb-faint">
        {at_board_pace ? `if the whole board’s pace of ${pace} goes to it` : `at its pace of ${pace}`}
      </span>
    </p>
  )
}

function Obstacles({ obstacles }: Pick<Outlook, 'obstacles'>) {
  return obstacles.map(({ reason, label, total, tickets }) => (
    <Section key={reason} title={label} count={total}>
      <ul>
        {tickets.map((ticket) => (
          <li key={ticket.id}>
            <TicketName to={ticket}>{ticket.title}</TicketName>
          </li>
        ))}
        {total > tickets.length && <li className="kb-faint">and {total - tickets.length} more</li>}
      </ul>
    </Section>
  ))
}

function Shares({ release: { projects } }: Pick<Outlook, 'release'>) {
  const names = namesOf(useInfo(), 'project')
  if (!projects.some(({ project_id }) => project_id)) return null
  return (
    <ul className="kb-legend" aria-label="By project">
      {projects.map(({ project_id, done, total }) => (
        <li key={project_id ?? ''}>
          {names.find(({ id }) => id === project_id)?.name ?? 'No project'}{' '}
          <b>
            {done}/{total}
          </b>
        </li>
      ))}
    </ul>
  )
}

/** When a release will be done, what is in its way, and how it has grown. */
export function OutlookOf({ id }: { id: string }) {
  const { state, reload } = useOutlook(id)
  return (
    <Loading state={state} what="the release" onRetry={reload}>
      {(outlook) => (
        <>
          <Shares release={outlook.release} />
          <Likely outlook={outlook} />
          <Obstacles obstacles={outlook.obstacles} />
          {outlook.burn_up.length > 1 && <BurnUp outlook={outlook} />}
        </>
      )}
    </Loading>
  )
}
