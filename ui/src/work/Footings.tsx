import { Fragment } from 'react'
import { TicketLink } from '../components/Prose'
import type { Work } from '../data/model'
import { shortCommit } from './words'

/** One click selects it, to copy. */
export const Commit = ({ id }: { id: string }) => (
  <span className="kb-git-name" title={id}>
    {shortCommit(id)}
  </span>
)

/** The unlanded work that a ticket's own was built on. */
export function Footings({ of: work }: { of?: Work | null }) {
  return work?.stands_on?.map(({ id, key, commit }, at) => (
    <Fragment key={id + commit}>
      {at > 0 && ', '}
      <TicketLink to={{ id, key }} /> at <Commit id={commit} />
    </Fragment>
  ))
}
