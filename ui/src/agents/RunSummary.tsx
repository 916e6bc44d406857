import { CirclePause, KeyRound } from 'lucide-react'
import type { ReactNode } from 'react'
import { RowButton } from '../components/Button'
import { Chip, type ChipProps } from '../components/Chip'
import { CodeText } from '../components/CodeText'
import { Banner, ErrorText } from '../components/feedback'
import { Properties } from '../components/Property'
import { Keys } from '../components/Prose'
import { Section } from '../components/Section'
import { useAction } from '../data/action'
import { sentence } from '../data/failures'
import { useRuntime } from '../data/runtime'
import { nearText } from '../lib/dates'
import { costText } from '../work/cost'
import type { Runner, Runs } from './runs'

const STATES: Record<Runner['state'], ChipProps> = {
  working: { tone: 'ok', children: 'Working' },
  idle: { children: 'Waiting for a ready ticket' },
  holding: { tone: 'warn', children: 'Holding' },
  paused: { tone: 'warn', children: 'Paused' },
  draining: { tone: 'warn', children: 'Ending after these agents' },
  stopping: { tone: 'warn', children: 'Stopping' },
  ended: { children: 'Ended' },
}

const listed = (list: Runs['left_ready']) =>
  list.total > 0 && (
    <span>
      <Keys {...list} />
    </span>
  )

function Holds({ runner, reload }: { runner: Runner; reload(): Promise<void> }) {
  const { api } = useRuntime()
  const { busy, error, run } = useAction()
  const retry = (
    <RowButton aria-busy={busy} onClick={() => run(() => api.resumeRun(runner.id).then(reload))}>
      Try again
    </RowButton>
  )
  return (
    <>
      {runner.holds.map(({ host, words, until }) =>
        until ? (
          <Banner key={host} tone="neutral" icon={CirclePause}>
            {words}, until {nearText(until)}
          </Banner>
        ) : (
          <Banner key={host} tone="alert" icon={KeyRound} actions={<div className="kb-actions">{retry}</div>}>
            <CodeText>{sentence(words)}</CodeText> Its tickets wait until you have put that right.
          </Banner>
        ),
      )}
      <ErrorText>{error}</ErrorText>
    </>
  )
}

interface RunSummaryProps {
  runner: Runner
  reload(): Promise<void>
  action?: ReactNode
  children?: ReactNode
}

/** What a run has done and cost, and why it has ended or is holding. */
export function RunSummary({ runner, reload, action, children }: RunSummaryProps) {
  const { agent, started_at, end, state, handed_in, landed, failed, cost, afar, base, person } = runner
  const facts = {
    Agent: `${agent}, ${end ? `${nearText(started_at)} to ${nearText(end.at)}` : `since ${nearText(started_at)}`}`,
    Whose: person,
    Where: afar?.name,
    Base: afar && base,
    'Handed in': listed(handed_in) || 'Nothing',
    Landed: listed(landed),
    Failed: listed(failed),
    Cost: costText(cost),
    End: end?.words && <CodeText>{end.words}</CodeText>,
  }
  return (
    <Section title={end ? 'Last run' : 'Run'} count={!end && <Chip {...STATES[state]} />} action={action}>
      <div className="kb-run">
        <Holds runner={runner} reload={reload} />
        <dl className="kb-facts kb-work">
          <Properties facts={facts} />
        </dl>
        {children}
      </div>
    </Section>
  )
}

export function OtherCost({ runs: { other_cost } }: { runs: Runs }) {
  return other_cost ? (
    <p className="kb-faint">Other runs of the last 24 hours: {costText(other_cost)}</p>
  ) : null
}

export function LeftReady({ runs: { left_ready }, action }: { runs: Runs; action?: ReactNode }) {
  if (left_ready.total === 0) return null
  return (
    <Banner tone="warn" actions={action && <div className="kb-actions">{action}</div>}>
      No run is at work, and <Keys {...left_ready} /> {left_ready.total === 1 ? 'is' : 'are'} ready for one.
    </Banner>
  )
}
