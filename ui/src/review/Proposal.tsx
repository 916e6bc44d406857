import { RowButton } from '../components/Button'
import type { RowAction } from '../data/action'
import { columnLabel, type Row, readyStatus, type Ticket } from '../data/model'
import { useInfo, useRuntime } from '../data/runtime'

interface ProposalProps {
  proposal: Row | Ticket
  action: RowAction
}

export const childrenText = (count: number) => (count === 1 ? '1 child' : `${count} children`)

export function ProposalVerdicts({ proposal, action }: ProposalProps) {
  const { api } = useRuntime()
  const info = useInfo()
  const { id, key, status, updated_at } = proposal
  const verdict = (name: string, verb: string, effect: string, write: () => Promise<unknown>) => (
    <RowButton aria-label={`${name} ${key}`} title={effect} onClick={() => action.run(proposal, verb, write)}>
      {name}
    </RowButton>
  )
  const keep = () => api.update(id, { comment: 'Kept for later.', if_unchanged_since: updated_at })
  const reject = () => api.reject(proposal, { comment: 'Declined.' })
  return (
    <span className="kb-actions kb-verdict">
      {verdict('Approve', 'approved', `Move it to ${columnLabel(info, readyStatus(info))}`, () =>
        api.accept(proposal),
      )}
      {verdict('Keep', 'kept', `Leave it in ${columnLabel(info, status)}, with a comment that says so`, keep)}
      {info?.canceled_status
        ? verdict('Decline', 'declined', 'Cancel it', reject)
        : verdict('Delete', 'deleted', 'You can restore it from Deleted', reject)}
    </span>
  )
}

/** Heads the screen of a ticket that an agent has proposed. */
export function ProposalBar(props: ProposalProps) {
  const { progress } = props.proposal
  return (
    <div className="kb-actions kb-review">
      <div>
        <b>Proposed by an agent{progress && `, with ${childrenText(progress.total)}`}</b>
        <p>Nothing starts until you approve it.</p>
      </div>
      <ProposalVerdicts {...props} />
    </div>
  )
}
