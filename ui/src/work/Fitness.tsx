import { TriangleAlert } from 'lucide-react'
import type { Work } from '../data/model'
import { fitnessOf, flagText } from './words'

/** Commands and files stand between backticks. */
const withCode = (words: string) =>
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one text have no other identity
  words.split('`').map((part, place) => (place % 2 ? <code key={place}>{part}</code> : part))

export function Fitness({ work }: { work?: Work | null }) {
  const findings = work ? fitnessOf(work) : []
  if (findings.length === 0) return null
  return (
    <>
      <p className="kb-fitness">
        {findings.map(({ text, isDoubt }) => (
          <span key={text} data-doubt={isDoubt || undefined}>
            {text}{' '}
          </span>
        ))}
      </p>
      {work?.flags?.map((flag) => (
        <p key={flag.kind} className="kb-flag">
          <TriangleAlert size={14} role="img" aria-label="Needs a person" />
          <span>{flagText(flag)}</span>
        </p>
      ))}
      {work?.review?.words && (
        <p className="kb-advice">
          <b>{work.review.by}:</b> {withCode(work.review.words)}
        </p>
      )}
    </>
  )
}

/** Why its check or its landing does not go on. */
export function Wait({ work }: { work?: Work | null }) {
  if (!work?.waits_for) return null
  return <p className="kb-wait">{withCode(work.waits_for)}</p>
}
