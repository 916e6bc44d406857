import { useBoardPlace } from '../board/place'
import { Button } from '../components/Button'
import { useRereading } from '../data/rereading'
import { LeftReady, OtherCost, RunSummary } from './RunSummary'
import type { Runs } from './runs'

const REREAD_MS = 5000

/** The opening of the inbox: the runs at work, or else the last one. */
export function RunsOpening({ runs, reload }: { runs: Runs; reload(): Promise<void> }) {
  const { go } = useBoardPlace()
  useRereading(reload, runs.runners.length > 0 || runs.last_run ? REREAD_MS : undefined)
  const shown = runs.last_run ? [runs.last_run] : runs.runners
  return (
    <>
      {shown.map((runner) => (
        <RunSummary key={runner.id} runner={runner} reload={reload} />
      ))}
      <OtherCost runs={runs} />
      <LeftReady runs={runs} action={<Button onClick={() => go({ view: 'agents' })}>Go to Agents</Button>} />
    </>
  )
}
