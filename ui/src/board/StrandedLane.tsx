import { useState } from 'react'
import { Button } from '../components/Button'
import { Banner } from '../components/feedback'
import { Select } from '../components/Select'
import { useAction } from '../data/action'
import type { Info } from '../data/model'
import { columnOptions } from '../data/model'
import { useRuntime } from '../data/runtime'
import type { Lane } from './lanes'

/** Asks where the tickets go of a column that the settings no longer have. */
export function StrandedLane({ lane, info }: { lane: Lane; info: Info }) {
  const { api, live } = useRuntime()
  const [to, setTo] = useState('')
  const { busy, error, run } = useAction(to)
  const move = () =>
    run(async () => {
      await api.moveColumn(lane.id, to)
      live.resync.emit()
    })
  const options = [{ value: '', label: 'Choose a column' }, ...columnOptions(info)]
  const actions = (
    <span className="kb-actions" aria-busy={busy}>
      <Select
        aria-label={`Move the tickets of ${lane.label} to`}
        value={to}
        options={options}
        onChange={setTo}
      />
      <Button disabled={!to} onClick={move}>
        Move them all
      </Button>
    </span>
  )
  return (
    <Banner tone="warn" actions={actions}>
      The column <q>{lane.label}</q> is not in the settings, but still has tickets. {error}
    </Banner>
  )
}
