import { useEffect, useMemo, useState } from 'react'
import { Button } from '../components/Button'
import { ErrorText, Skeleton } from '../components/feedback'
import { Section } from '../components/Section'
import { Select } from '../components/Select'
import type { Attempt } from '../data/model'
import { useRuntime } from '../data/runtime'
import { useStore } from '../lib/store'
import { counted } from '../lib/text'
import type { TicketView } from '../ticket/ticket-query'
import { endingText } from '../work/words'
import { TranscriptLines } from './TranscriptLines'
import { TranscriptStore } from './transcript-store'

function AttemptTranscript({ ticket, attempt }: { ticket: TicketView; attempt: Attempt }) {
  const { api } = useRuntime()
  const [store] = useState(() => new TranscriptStore(api, ticket.id, attempt.id))
  const { data: lines, error } = useStore(store)
  const [onlyRefusals, setOnlyRefusals] = useState(false)
  const refusals = useMemo(() => lines?.filter(({ event }) => event.type === 'refusal') ?? [], [lines])
  const isRunning = !attempt.ending
  // biome-ignore lint/correctness/useExhaustiveDependencies: a write to the ticket may be a redaction
  useEffect(() => store.setRunning(isRunning), [store, isRunning, ticket.updated_at])

  const dropped = (lines?.[0]?.event.n ?? 1) - 1
  const isNarrowed = onlyRefusals && refusals.length > 0
  return (
    <>
      {!lines && !error && <Skeleton />}
      {lines?.length === 0 && (
        <p className="kb-hint">
          {isRunning ? 'Nothing yet.' : 'This machine has no transcript of that attempt.'}
        </p>
      )}
      {!!lines?.length && (
        <TranscriptLines key={`${isNarrowed}`} lines={isNarrowed ? refusals : lines} isRunning={isRunning} />
      )}
      {refusals.length > 0 && (
        <Button variant="ghost" onClick={() => setOnlyRefusals(!onlyRefusals)}>
          {isNarrowed ? 'Show all steps' : `Show only ${counted(refusals.length, 'refusal')}`}
        </Button>
      )}
      {dropped > 0 && <p className="kb-hint">The first {counted(dropped, 'event')} are left out.</p>}
      <ErrorText>{error}</ErrorText>
    </>
  )
}

/** What the agents of a run said and did. It opens by itself while one is at work. */
export function TranscriptSection({ ticket }: { ticket: TicketView }) {
  const { attempts = [], total = 0 } = ticket.history ?? {}
  const [isOpen, setOpen] = useState<boolean>()
  // With none chosen, it goes on to each new attempt.
  const [chosen, setChosen] = useState<string>()
  const latest = attempts.at(-1)
  if (!latest) return null
  if (isOpen === undefined && !latest.ending) setOpen(true)
  const attempt = attempts.find(({ id }) => id === chosen) ?? latest
  const options = attempts.map(({ id, ending }, place) => ({
    value: id,
    label: `${total - attempts.length + place + 1}: ${ending ? endingText(ending) : 'Running'}`,
  }))
  const controls = (
    <span className="kb-transcript-controls">
      {isOpen && attempts.length > 1 && (
        <Select
          aria-label="Attempt"
          value={attempt.id}
          options={options.reverse()}
          onChange={(id) => setChosen(id === latest.id ? undefined : id)}
        />
      )}
      <Button variant="ghost" aria-expanded={!!isOpen} onClick={() => setOpen(!isOpen)}>
        {isOpen ? 'Hide' : 'Show'}
      </Button>
    </span>
  )
  return (
    <Section title="Transcript" action={controls}>
      {isOpen && <AttemptTranscript key={attempt.id} ticket={ticket} attempt={attempt} />}
    </Section>
  )
}
