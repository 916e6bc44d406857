import { ChevronDown, ChevronRight } from 'lucide-react'
import { memo } from 'react'
import { Chip } from '../components/Chip'
import type { Line } from './transcript-store'

const SIGNS: Record<string, string> = { '+': 'added', '-': 'removed' }

function Diff({ text }: { text: string }) {
  return (
    <pre>
      {text.split('\n').map((line, number) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: its lines never move
        <span key={number} data-change={SIGNS[line.charAt(0)]}>
          {`${line}\n`}
        </span>
      ))}
    </pre>
  )
}

interface TranscriptLineProps {
  line: Line
  isRunning: boolean
  isUnfolded: boolean
  onToggle(n: number): void
}

function ToolLine({ line: { event, result }, isRunning, isUnfolded, onToggle }: TranscriptLineProps) {
  // A result stands alone once its call is no longer kept.
  const outcome = event.type === 'result' ? event : result
  const Arrow = isUnfolded ? ChevronDown : ChevronRight
  return (
    <>
      <button
        type="button"
        className="kb-step-head"
        aria-expanded={isUnfolded}
        onClick={() => onToggle(event.n)}
      >
        <Arrow size={14} aria-hidden />
        <b>{event.tool ?? event.type}</b>
        <code>{event !== outcome && event.text.slice(0, 200)}</code>
        {outcome?.failed && <Chip tone="alert">Failed</Chip>}
        {!outcome && <span className="kb-faint">{isRunning ? 'running…' : 'cut short'}</span>}
      </button>
      {isUnfolded && (
        <div className="kb-step-body">
          {event !== outcome && <pre>{event.text}</pre>}
          {event.diff && <Diff text={event.diff} />}
          {outcome?.text && <pre>{outcome.text}</pre>}
          {outcome?.text === '' && !event.diff && <p className="kb-faint">No output.</p>}
        </div>
      )}
    </>
  )
}

/** All of it is an agent's text, and so none is rendered as Markdown. */
export const TranscriptLine = memo(function TranscriptLine(props: TranscriptLineProps) {
  const { type, text, failed } = props.line.event
  switch (type) {
    case 'call':
    case 'edit':
    case 'result':
      return <ToolLine {...props} />
    case 'output':
      return <pre>{text}</pre>
    case 'refusal':
      return (
        <p>
          <Chip tone="warn">Refused</Chip> <code>{text}</code>
        </p>
      )
    case 'news':
      return (
        <p>
          <Chip tone="accent">News</Chip> {text}
        </p>
      )
    default:
      return (
        <p>
          {failed && <Chip tone="alert">Problem</Chip>}
          {failed ? ` ${text}` : text}
        </p>
      )
  }
})
