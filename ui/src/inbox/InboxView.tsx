import { Inbox as InboxIcon } from 'lucide-react'
import { RunsOpening } from '../agents/RunsOpening'
import { Empty, FailureBanner, Loading } from '../components/feedback'
import { Scroller } from '../components/Scroller'
import { useRowAction } from '../data/action'
import type { Paged } from '../data/paged'
import { InTheGate, LandedUnattended, Unlanded } from './gate-sections'
import type { Inbox } from './inbox'
import { NothingReady } from './NothingReady'
import { StuckWork } from './StuckWork'
import { InReview, Overdue, Proposals, Questions, Stale, Stalled } from './sections'

export function InboxView({ state, reload, more }: Paged<Inbox>) {
  const action = useRowAction(reload)
  const body = (inbox: Inbox) => {
    const props = { inbox, action, more }
    // A section stays mounted while it is empty, so that its dialog can too.
    return (
      <Scroller name="inbox">
        <RunsOpening runs={inbox.runs} reload={reload} />
        <NothingReady {...inbox.readiness} />
        <Questions {...props} />
        <InReview {...props} />
        <Unlanded {...props} />
        <InTheGate {...props} />
        <StuckWork {...props} />
        <Stalled {...props} />
        <Overdue {...props} />
        <Proposals {...props} />
        <Stale {...props} />
        <LandedUnattended {...props} />
        {inbox.total +
          inbox.stale.total +
          inbox.checking.total +
          inbox.landing.total +
          inbox.landed.total +
          inbox.runs.left_ready.total ===
          0 && (
          <Empty icon={InboxIcon} title="Nothing needs you">
            Questions and proposals from agents, tickets in review, and work that is stuck, stalled or overdue
            appear here.
          </Empty>
        )}
      </Scroller>
    )
  }
  return (
    <>
      {/* Outside what scrolls, since the button that failed can be far down. */}
      <FailureBanner {...action.failure} />
      <Loading state={state} what="the inbox" onRetry={reload}>
        {body}
      </Loading>
    </>
  )
}
