import { Button } from '../components/Button'
import { isFinished } from '../data/model'
import { useInfo } from '../data/runtime'
import { useStore } from '../lib/store'
import { storedValue } from '../lib/stored'
import type { Filters } from './filters'
import type { Lane } from './lanes'

const RECENT_DAYS = 14

export const showsOlder = storedValue('kanban:older-work', false, 'tab')

/** How far back the done lane reaches. A search looks through all of it. */
export const doneSince = ({ query }: Filters): string | undefined =>
  showsOlder.get() || query.trim() ? undefined : `${RECENT_DAYS}d`

/** The foot of a finished lane. */
export function OlderWork({ lane: { id, older } }: { lane: Lane }) {
  const shown = useStore(showsOlder)
  if (!isFinished(useInfo(), id) || !(shown || older)) return null
  return (
    <div className="kb-lane-foot">
      {/* Its label changes under the second half of a double click. */}
      <Button variant="ghost" onClick={({ detail }) => detail < 2 && showsOlder.set(!shown)}>
        {shown ? `Show the last ${RECENT_DAYS} days only` : `Show ${older?.toLocaleString('en')} older`}
      </Button>
    </div>
  )
}
