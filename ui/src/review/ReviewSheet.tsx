import { Check, Square, SquareCheck, Undo2 } from 'lucide-react'
import { type KeyboardEvent, useCallback, useEffect, useRef, useState } from 'react'
import { Changes, MovedBanner } from '../changes/Changes'
import { isWritten, remarkDrafts } from '../changes/drafts'
import { fileKeys, runOwnKey } from '../changes/keys'
import { useReading } from '../changes/reading'
import { Button } from '../components/Button'
import { DecisionCard } from '../components/DecisionCard'
import { Banner, FailureBanner, Loading } from '../components/feedback'
import { resultOf } from '../components/Outcome'
import { Prose } from '../components/Prose'
import { useRowAction } from '../data/action'
import { isAgentRunning, type Ticket } from '../data/model'
import { useRuntime } from '../data/runtime'
import { useDebounced } from '../lib/hooks'
import { useStore } from '../lib/store'
import { counted } from '../lib/text'
import { TicketQuery, type TicketView } from '../ticket/ticket-query'
import { costText } from '../work/cost'
import { ReviewBar } from './ReviewBar'
import { canAccept, useVerdicts, type Verdict } from './verdicts'

// The second half of a double click or a double press must not settle the next ticket.
const SETTLE_MS = 400

/** Which agent did the work, and at what cost. */
function makerOf({ history, work }: TicketView): string {
  const agent = history?.attempts.findLast(({ role }) => role === 'work')?.agent
  return [agent && `By ${agent}`, work && costText(work)].filter(Boolean).join(' · ')
}

function Summary({ ticket }: { ticket: Ticket }) {
  const { title, key, description, acceptance = [] } = ticket
  return (
    <>
      <h3>
        <span className="kb-key">{key}</span> {title}
      </h3>
      {resultOf(ticket) && <Prose>{resultOf(ticket)}</Prose>}
      {description && (
        <details>
          <summary>Description</summary>
          <Prose>{description}</Prose>
        </details>
      )}
      {acceptance.length > 0 && (
        <ul className="kb-sheet-conditions" aria-label="Conditions">
          {acceptance.map(({ id, text, done }) => {
            const Box = done ? SquareCheck : Square
            return (
              <li key={id}>
                <Box size={16} role="img" aria-label={done ? 'checked' : 'not checked'} />
                {text}
              </li>
            )
          })}
        </ul>
      )}
    </>
  )
}

interface ReviewSheetProps {
  id: string
  canSkip?: boolean
  onNext(verdict?: Verdict): void
}

/** All that a verdict on one ticket takes, for a dialog that fills the window. */
export function ReviewSheet({ id, canSkip, onNext }: ReviewSheetProps) {
  const runtime = useRuntime()
  const [query] = useState(() => new TicketQuery(runtime, id))
  const state = useStore(query)
  const ticket = state.data
  const reading = useReading(ticket, { acrossRounds: true })
  const { head, isInReview, hasMoved } = reading
  const action = useRowAction(query.reload)
  const verdicts = useVerdicts(action, onNext)
  const unsent = useStore(remarkDrafts(id)).remarks.filter(isWritten).length
  const sheet = useRef<HTMLDivElement>(null)
  const [shownHead, setShownHead] = useState<string>()
  const onShown = useCallback(() => setShownHead(head), [head])
  const isShown = !!ticket && shownHead === head
  const isSettled = useDebounced(isShown, SETTLE_MS) && isShown
  useEffect(() => sheet.current?.focus(), [])

  const seen =
    isSettled && isInReview && !hasMoved && !isAgentRunning(ticket) ? reading.asSeen(ticket) : undefined
  const accept = seen && canAccept(seen) ? () => verdicts.accept(seen) : undefined
  const sendBack = seen && (() => verdicts.sendBack(seen))
  const skip = canSkip ? () => onNext() : undefined
  const onKeyDown = (event: KeyboardEvent) => {
    const files = fileKeys(sheet)
    // Outside a file, C goes to the first one, and is pressed again there.
    const c = () => {
      files.j?.()
      if (document.activeElement === event.target) return
      document.activeElement?.dispatchEvent(new window.KeyboardEvent('keydown', { key: 'c', bubbles: true }))
    }
    // While a remark waits for its first letter, that letter is no verdict.
    const blank = sheet.current?.querySelector<HTMLElement>('[data-draft] textarea:placeholder-shown')
    const write = blank ? () => blank.focus() : undefined
    const verdictKeys = { a: write ?? accept, b: write ?? sendBack, s: write ?? skip }
    runOwnKey(event, { ...files, c, ...(!event.repeat && verdictKeys) })
  }

  const body = (ticket: TicketView) => (
    <>
      <Summary ticket={ticket} />
      {isInReview && (
        <ReviewBar ticket={ticket}>
          <span className="kb-faint">{makerOf(ticket)}</span>
        </ReviewBar>
      )}
      {ticket.decisions
        ?.filter(({ status }) => status === 'open')
        .map((decision) => (
          <DecisionCard
            key={decision.id}
            decision={decision}
            ticketKey={ticket.key}
            onAnswered={query.reload}
          />
        ))}
      {head && <Changes key={head} ticket={ticket} head={head} isInReview={isInReview} onShown={onShown} />}
    </>
  )
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys of the buttons below
    <section className="kb-review-sheet" tabIndex={-1} onKeyDown={onKeyDown}>
      <MovedBanner reading={reading} />
      <FailureBanner {...action.failure} />
      {canSkip && ticket && !isInReview && <Banner tone="warn">{ticket.key} is no longer in review.</Banner>}
      <div ref={sheet} className="kb-dialog-body" tabIndex={-1} data-scroller>
        <Loading state={state} what="the ticket" onRetry={query.reload}>
          {body}
        </Loading>
      </div>
      {(isInReview || canSkip) && (
        <div className="kb-dialog-foot">
          <span className="kb-hint">
            <span>
              <kbd>J</kbd> <kbd>K</kbd> file
            </span>
            <span>
              <kbd>↓</kbd> line
            </span>
            <span>
              <kbd>C</kbd> remark
            </span>
            <span>
              <kbd>V</kbd> read
            </span>
          </span>
          {skip && (
            <Button variant="ghost" aria-keyshortcuts="S" onClick={({ detail }) => detail < 2 && skip()}>
              Skip <kbd aria-hidden>S</kbd>
            </Button>
          )}
          <Button icon={Undo2} aria-keyshortcuts="B" disabled={!sendBack} onClick={sendBack}>
            Send back{unsent > 0 && ` ${counted(unsent, 'remark')}`} <kbd aria-hidden>B</kbd>
          </Button>
          <Button variant="primary" icon={Check} aria-keyshortcuts="A" disabled={!accept} onClick={accept}>
            Accept <kbd aria-hidden>A</kbd>
          </Button>
        </div>
      )}
      {verdicts.dialog}
    </section>
  )
}
