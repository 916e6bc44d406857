import { Check, TriangleAlert } from 'lucide-react'
import { CodeText } from '../components/CodeText'
import type { Work } from '../data/model'
import { fitnessOf, flagText } from './words'

export function Fitness({ work }: { work?: Work | null }) {
  const findings = work ? fitnessOf(work) : []
  if (findings.length === 0) return null
  return (
    <>
      <p className="kb-fitness">
        {findings.map(({ text, isDoubt, isPass }) => (
          <span key={text} data-doubt={isDoubt || undefined} data-pass={isPass || undefined}>
            {isPass && <Check size={14} aria-hidden />}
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
          <b>{work.review.by}:</b> <CodeText>{work.review.words}</CodeText>
        </p>
      )}
    </>
  )
}

/** Why its check or its landing does not go on. */
export function Wait({ work }: { work?: Work | null }) {
  if (!work?.waits_for) return null
  return (
    <p className="kb-wait">
      <CodeText>{work.waits_for}</CodeText>
    </p>
  )
}
