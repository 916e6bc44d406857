import { type FormEvent, useState } from 'react'
import { Button } from '../components/Button'
import { Dialog } from '../components/Dialog'
import { Banner, ErrorText } from '../components/feedback'
import { useAction } from '../data/action'
import { useRuntime } from '../data/runtime'
import { replaceInDrafts } from '../lib/drafts'
import { isSubmit } from '../lib/keys'
import { counted } from '../lib/text'
import type { TicketProps } from './ticket-query'

const REDACTED = '[redacted]'

interface Finding {
  text: string
  places: number
  alsoIn: string[]
  isRedacted: boolean
}

interface RedactProps extends TicketProps {
  initial: string
  onClose(): void
}

/** Takes a secret out of a ticket, once the person has seen how often it occurs. The text is never stored. */
export function RedactDialog({ ticket, query, initial, onClose }: RedactProps) {
  const { api } = useRuntime()
  const [typed, setTyped] = useState(initial)
  const [last, setLast] = useState<Finding>()
  const { busy, error, run } = useAction(typed)
  const text = typed.trim()
  const finding = last?.text === text ? last : undefined

  const ask = (isRedacted: boolean) =>
    run(async () => {
      if (!text) throw new Error('Paste the text to take out.')
      // First, so that no draft keeps the secret if the reply is lost.
      if (isRedacted) replaceInDrafts(text, REDACTED)
      const { places, also_in } = await api.redactText({ id: ticket.id, text, dry_run: !isRedacted })
      if (isRedacted) await query.reload()
      setLast({ text, places, alsoIn: also_in, isRedacted })
    })
  const find = (event: FormEvent) => {
    event.preventDefault()
    if (!finding) ask(false)
  }
  const toRedact = finding && !finding.isRedacted ? finding.places : 0

  return (
    <Dialog title={`Redact a text in ${ticket.key}`} size="medium" onClose={onClose}>
      <form aria-busy={busy} onSubmit={find} onKeyDown={(event) => isSubmit(event) && find(event)}>
        <div className="kb-dialog-body">
          <p className="kb-faint">
            It becomes {REDACTED} in this ticket, in its history, transcripts and the kept copies, and in your
            unsent drafts, for good. Git history and agents that have read it still have it, so replace any
            secret as well.
          </p>
          <textarea
            data-initial-focus
            className="kb-input kb-reason kb-mono"
            aria-label="Text to redact"
            placeholder="The exact text"
            autoComplete="off"
            autoCapitalize="off"
            spellCheck={false}
            rows={3}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
          <div role="status">
            {finding && (
              <Banner tone={toRedact > 0 ? 'warn' : 'neutral'}>{wordsFor(finding, ticket.key)}</Banner>
            )}
          </div>
          <ErrorText>{error}</ErrorText>
        </div>
        <div className="kb-dialog-foot">
          <Button variant="ghost" onClick={onClose}>
            {last?.isRedacted ? 'Done' : 'Cancel'}
          </Button>
          {toRedact > 0 ? (
            // It appears under the second half of a double click on Find.
            <Button key="redact" variant="danger" onClick={({ detail }) => detail < 2 && ask(true)}>
              Redact {counted(toRedact, 'place')}
            </Button>
          ) : (
            <Button variant="primary" type="submit" aria-disabled={!!finding}>
              Find it
            </Button>
          )}
        </div>
      </form>
    </Dialog>
  )
}

function wordsFor({ places, alsoIn, isRedacted }: Finding, key: string): string {
  const found =
    places > 0
      ? `${key} has it in ${counted(places, 'place')}.`
      : `${key} does not have this text. Case matters.`
  const others = alsoIn.length > 0 ? ` It is also in ${alsoIn.join(', ')}, which you redact one by one.` : ''
  return (isRedacted ? `It is gone from ${key}.` : found) + others
}
