import { type ReactNode, useId } from 'react'
import { useFileInsertion } from '../attachments/insertion'
import { useUnsaved } from '../console/pane'
import { useAction } from '../data/action'
import type { Decision } from '../data/model'
import { useRuntime } from '../data/runtime'
import { leftAfter } from '../lib/drafts'
import { keyOf } from '../lib/keys'
import { useAnswerDraft } from './answer-drafts'
import { Button, RowButton } from './Button'
import { ErrorText } from './feedback'
import { Person } from './marks'
import { Prose } from './Prose'
import { Time } from './Time'

interface DecisionCardProps {
  decision: Decision
  ticketKey: string
  heading?: ReactNode
  onAnswered(): Promise<void>
}

/** An open question. A choice answers it at once, together with any words typed. */
export function DecisionCard({ decision, ticketKey, heading, onAnswered }: DecisionCardProps) {
  const { api } = useRuntime()
  const [text, editText] = useAnswerDraft(decision, ticketKey)
  const { busy, error, run } = useAction(text)
  const files = useFileInsertion(decision.ticket_id, text, (typed) => editText(() => typed))
  const questionId = useId()
  const { choices } = decision
  useUnsaved(text !== '')

  const answer = (choice?: string) => {
    if (files.incomplete || (choice === undefined && !text.trim())) return
    run(async () => {
      await api.answer(decision, choice, text.trim() || undefined)
      editText((typed) => leftAfter(typed, text))
      await onAnswered()
    })
  }

  return (
    <article className="kb-decision" aria-labelledby={questionId} aria-busy={busy}>
      {heading}
      <div className="kb-byline">
        <Person name={decision.author} /> asked <Time at={decision.created_at} />
      </div>
      <div id={questionId}>
        <Prose>{decision.question}</Prose>
      </div>
      {choices.length > 0 && (
        <div className="kb-choices">
          {choices.map(({ id, label }) => (
            <RowButton key={id} disabled={files.incomplete} onClick={() => answer(id)}>
              {label}
              {id === decision.recommended && <span className="kb-recommended">Recommended</span>}
            </RowButton>
          ))}
        </div>
      )}
      <div className="kb-inline-form">
        <textarea
          className="kb-input"
          rows={1}
          aria-label="Your answer"
          placeholder={choices.length > 0 ? 'Or answer in words…' : 'Your answer…'}
          value={text}
          {...files.handlers}
          onChange={({ target }) => editText(() => target.value)}
          onKeyDown={(event) => {
            if (keyOf(event) !== 'Enter' || event.shiftKey) return
            event.preventDefault()
            answer()
          }}
        />
        <Button aria-disabled={!text.trim() || files.incomplete} onClick={() => answer()}>
          Answer
        </Button>
      </div>
      {files.notices}
      <ErrorText>{error}</ErrorText>
    </article>
  )
}
