import { type ReactNode, useId } from 'react'
import { useUnsaved } from '../console/pane'
import type { Decision } from '../data/model'
import { useRuntime } from '../data/runtime'
import { useAction } from '../lib/hooks'
import { keyOf } from '../lib/keys'
import { useAnswerDraft } from './answer-drafts'
import { Button } from './Button'
import { ErrorText } from './feedback'
import { Person } from './marks'
import { Prose } from './Prose'
import { Time } from './Time'

interface DecisionCardProps {
  decision: Decision
  heading?: ReactNode
  onAnswered(): Promise<void>
}

/** An open question. A choice answers it at once, together with any words typed. */
export function DecisionCard({ decision, heading, onAnswered }: DecisionCardProps) {
  const { api } = useRuntime()
  const [text, setText] = useAnswerDraft(decision)
  const { busy, error, run } = useAction()
  const questionId = useId()
  const choices = decision.choices ?? []
  useUnsaved(text !== '')

  const answer = (choice?: string) => {
    if (choice === undefined && !text.trim()) return
    run(async () => {
      await api.answer(decision.id, { choice, text: text.trim() || undefined })
      setText('')
      await onAnswered()
    })
  }

  return (
    <article className="kb-decision" aria-labelledby={questionId}>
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
            <Button key={id} onClick={() => answer(id)}>
              {label}
              {id === decision.recommended && <span className="kb-recommended">Recommended</span>}
            </Button>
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
          readOnly={busy}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (keyOf(event) !== 'Enter' || event.shiftKey) return
            event.preventDefault()
            answer()
          }}
        />
        <Button aria-disabled={!text.trim()} onClick={() => answer()}>
          Answer
        </Button>
      </div>
      <ErrorText>{error}</ErrorText>
    </article>
  )
}
