import { useEffect } from 'react'
import { sentence } from '../data/failures'
import { useInfo, useRuntime } from '../data/runtime'
import { useStored } from '../lib/stored'
import { CodeText } from './CodeText'
import { Banner, LongText } from './feedback'

/** What is wrong with the board's file or its settings, for as long as it is. */
export function Problems() {
  const { info } = useRuntime()
  useEffect(info.watch, [])
  // That of lost writes has a banner of its own.
  const { problems, missing_problem } = useInfo() ?? {}
  const [dismissed, dismiss] = useStored<string[]>('kanban:dismissed-problems', [], 'tab')
  // A problem that was mended is news again if it returns.
  useEffect(() => {
    const lasting = dismissed.filter((problem) => problems?.includes(problem) ?? true)
    if (lasting.length < dismissed.length) dismiss(lasting)
  }, [problems, dismissed, dismiss])

  const shown =
    problems?.filter((problem) => !dismissed.includes(problem) && problem !== missing_problem) ?? []
  if (!problems || shown.length === 0) return null
  return (
    <Banner tone="warn" onDismiss={() => dismiss(problems)}>
      <LongText>
        <CodeText>{shown.map(sentence).join('\n')}</CodeText>
      </LongText>
    </Banner>
  )
}
