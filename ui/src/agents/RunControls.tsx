import { CircleStop, Pause, Play } from 'lucide-react'
import { useState } from 'react'
import { Button, RowButton } from '../components/Button'
import { Dialog } from '../components/Dialog'
import { ErrorText } from '../components/feedback'
import { useAction } from '../data/action'
import { useRuntime } from '../data/runtime'
import { useSettling } from '../lib/clicks'
import { counted } from '../lib/text'
import type { Runner } from './runs'

/** Resolves to whether it succeeded. */
export type Steer = (write: () => Promise<{ warnings?: string[] }>) => Promise<boolean>

interface StopDialogProps {
  runner: Runner
  reload(): Promise<void>
  onClose(): void
}

function StopDialog({ runner: { id, slots, state }, reload, onClose }: StopDialogProps) {
  const { api } = useRuntime()
  const { error, run } = useAction()
  // The buttons stay where they are, also when the last agent ends meanwhile.
  const [mayDrain] = useState(slots.length > 0 && state !== 'draining')
  const stop = async (drain: boolean) => (await run(() => api.stopRun(id, drain).then(reload))) && onClose()
  return (
    <Dialog title="Stop the run?" onClose={onClose}>
      <div className="kb-dialog-body">
        <p className="kb-faint">
          {slots.length === 0
            ? 'No agent is at work.'
            : `Stopping now interrupts ${counted(slots.length, 'agent')}. Their work is kept, and the next run goes on with it.`}
        </p>
        <ErrorText>{error}</ErrorText>
      </div>
      <div className="kb-dialog-foot kb-run-stop">
        <Button variant="ghost" data-initial-focus onClick={onClose}>
          Cancel
        </Button>
        {mayDrain && <Button onClick={() => stop(true)}>Let them finish</Button>}
        <Button variant="danger" onClick={() => stop(false)}>
          Stop now
        </Button>
      </div>
    </Dialog>
  )
}

interface RunControlsProps {
  runner: Runner
  steer: Steer
  reload(): Promise<void>
}

export function RunControls({ runner, steer, reload }: RunControlsProps) {
  const { api } = useRuntime()
  const [stopping, setStopping] = useState(false)
  const { id, state } = runner
  const isHalted = state === 'paused' || state === 'draining'
  // Resume takes the place of Pause, perhaps from another tab and just before a click.
  const { props: settling, noteShift } = useSettling()
  const [wasHalted, setWasHalted] = useState(isHalted)
  if (wasHalted !== isHalted) {
    setWasHalted(isHalted)
    noteShift()
  }
  if (state === 'stopping') return null
  return (
    <div className="kb-actions kb-run-controls">
      <Button
        icon={isHalted ? Play : Pause}
        title={isHalted ? 'Start agents again' : 'Start no further agent'}
        onClick={() => steer(() => (isHalted ? api.resumeRun(id) : api.pauseRun(id)))}
        {...settling}
      >
        {isHalted ? 'Resume' : 'Pause'}
      </Button>
      <RowButton icon={CircleStop} onClick={() => setStopping(true)}>
        Stop
      </RowButton>
      {stopping && <StopDialog runner={runner} reload={reload} onClose={() => setStopping(false)} />}
    </div>
  )
}
