import { Bot, Play } from 'lucide-react'
import { useState } from 'react'
import { RowButton } from '../components/Button'
import { CodeText } from '../components/CodeText'
import { Banner, Empty, FailureBanner, Loading } from '../components/feedback'
import { Scroller } from '../components/Scroller'
import { useAction, useRowAction } from '../data/action'
import { sentence } from '../data/failures'
import { isOffline } from '../data/live'
import type { Paged } from '../data/paged'
import { me, OWNER } from '../data/people'
import { useRuntime } from '../data/runtime'
import { InTheGate } from '../inbox/gate-sections'
import type { Inbox } from '../inbox/inbox'
import { useStore } from '../lib/store'
import { Gauges } from './Gauges'
import { RunControls, type Steer } from './RunControls'
import { LeftReady, OtherCost, RunSummary } from './RunSummary'
import { type Listed, useRuns } from './runs'
import { Slots } from './Slots'

export function AgentsView({ inbox }: { inbox: Paged<Inbox> }) {
  const { api, live } = useRuntime()
  const { state, reload } = useRuns()
  const { busy, error, run } = useAction()
  const action = useRowAction(inbox.reload)
  const [warnings, setWarnings] = useState<string[]>([])
  const isCutOff = isOffline(useStore(live.connection)) || !!state.error
  const steer: Steer = (write) =>
    run(async () => {
      setWarnings([])
      setWarnings((await write().finally(reload)).warnings ?? [])
    })

  const body = (runs: Listed) => {
    const { runners, last_run, startable } = runs
    const start = startable && me() === OWNER && (
      <RowButton variant="primary" icon={Play} onClick={() => steer(api.startRun)}>
        {busy ? 'Starting…' : `Start ${startable}`}
      </RowButton>
    )
    return (
      <Scroller name="agents">
        {runners.map((runner) => (
          <RunSummary
            key={runner.id}
            runner={runner}
            reload={reload}
            action={<RunControls runner={runner} steer={steer} reload={reload} />}
          >
            <Slots runner={runner} />
            <Gauges runner={runner} />
          </RunSummary>
        ))}
        {runners.length > 0 ? (
          start
        ) : (
          <Empty icon={Bot} title="No run is at work" actions={start}>
            {startable
              ? 'It starts as kanban.yaml says, takes every ready ticket, and goes on when you close this page.'
              : 'Start one in the project’s folder with “kanban run claude”. Once kanban.yaml names run.agent, the page of “kanban open” can start it too.'}
          </Empty>
        )}
        <LeftReady runs={runs} />
        {inbox.state.data && <InTheGate inbox={inbox.state.data} action={action} more={inbox.more} />}
        {last_run && <RunSummary runner={last_run} reload={reload} />}
        <OtherCost runs={runs} />
      </Scroller>
    )
  }

  // What was last heard of a run may no longer be true, so none of it stays up.
  if (isCutOff && state.data) {
    return (
      <Empty icon={Bot} title="The board does not answer">
        A run goes on without this page, and shows here again once the board is back.
      </Empty>
    )
  }
  return (
    <>
      <FailureBanner {...action.failure} />
      {error && (
        <Banner tone="alert">
          <CodeText>{error}</CodeText>
        </Banner>
      )}
      {warnings.length > 0 && (
        <Banner tone="warn" onDismiss={() => setWarnings([])}>
          <CodeText>{warnings.map(sentence).join(' ')}</CodeText>
        </Banner>
      )}
      <Loading state={state} what="the runs" onRetry={reload}>
        {body}
      </Loading>
    </>
  )
}
