import { Check } from 'lucide-react'
import { useState } from 'react'
import { Button } from '../components/Button'
import { Banner, LongText } from '../components/feedback'
import { LinkedText } from '../components/Prose'
import { useAction } from '../data/action'
import type { Reply } from '../data/model'
import { useRuntime } from '../data/runtime'
import { useStore } from '../lib/store'
import { counted } from '../lib/text'
import { useListState } from './list-state'

/** Offers to take back the last edit of several tickets, and then says what the board made of that. */
export function UndoBanner({ reload }: { reload(): Promise<unknown> }) {
  const { api } = useRuntime()
  const { lastEdit } = useListState()
  const applied = useStore(lastEdit)
  const { busy, error, run } = useAction()
  const [outcome, setOutcome] = useState<Reply<'board::undo'>>()

  if (outcome) {
    const isWhole = outcome.skipped.length === 0
    return (
      <Banner
        tone={isWhole ? 'neutral' : 'warn'}
        icon={isWhole ? Check : undefined}
        onDismiss={() => setOutcome(undefined)}
      >
        <LongText>
          <LinkedText>{outcome.message}</LinkedText>
        </LongText>
      </Banner>
    )
  }
  if (!applied) return null

  const { changed, reopened, undoId } = applied
  const undo = (id: string) =>
    run(async () => {
      const reply = await api.undo(id)
      await reload()
      setOutcome(reply)
      if (lastEdit.get() === applied) lastEdit.set(null)
    })
  return (
    <Banner
      tone={error ? 'alert' : 'neutral'}
      icon={error ? undefined : Check}
      actions={
        undoId && (
          <Button aria-disabled={busy} onClick={({ detail }) => detail < 2 && undo(undoId)}>
            Undo
          </Button>
        )
      }
      onDismiss={() => lastEdit.set(null)}
    >
      {error ?? `Changed ${counted(changed, 'ticket')}${reopened > 0 ? `, and reopened ${reopened}` : ''}.`}
    </Banner>
  )
}
