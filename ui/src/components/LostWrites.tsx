import { History } from 'lucide-react'
import { useState } from 'react'
import { useAction } from '../data/action'
import { sentence } from '../data/failures'
import type { Missing } from '../data/model'
import { useInfo, useRuntime } from '../data/runtime'
import { isSame } from '../lib/shapes'
import { counted } from '../lib/text'
import { Button, RowButton } from './Button'
import { ConfirmDialog } from './Dialog'
import { Banner, LongText } from './feedback'

function amountOf({ tickets, comments, changes }: Missing): string {
  const counts = Object.entries({ ticket: tickets, comment: comments, change: changes })
  const parts = counts.filter(([, count]) => count > 0).map(([noun, count]) => counted(count, noun))
  return new Intl.ListFormat('en-GB').format(parts)
}

/** Saved work that board.json lost when it was replaced, until it is recovered or discarded. */
export function LostWrites() {
  const { api, info, live } = useRuntime()
  const missing = useInfo()?.missing
  const { busy, error, run } = useAction(missing)
  const [discarding, setDiscarding] = useState<Missing>()
  const [report, setReport] = useState<string[]>()
  if (discarding && !missing) setDiscarding(undefined)

  const recover = () =>
    run(async () => {
      const { missing: recovered, settled, files, lost_files } = await api.recover(false)
      setReport([
        recovered ? `Recovered ${amountOf(recovered)}` : 'Nothing is missing now',
        ...(files > 0 ? [`Put back ${counted(files, 'attached file')}`] : []),
        ...lost_files.map((file) => `No copy is left of ${file}`),
        ...settled,
      ])
      live.resync.emit()
      await info.reload()
    })
  const discard = async () => {
    // No event announces a further loss, and the person has agreed to this much only.
    const now = (await api.read('config::info', {})).missing
    if (now && !isSame(now, discarding)) {
      setDiscarding(now)
      throw new Error('What is missing has just changed. Look at it again before you discard it.')
    }
    await api.recover(true)
    setReport(undefined)
    await info.reload()
  }

  if (!missing) {
    return (
      report && (
        <Banner tone="neutral" icon={History} onDismiss={() => setReport(undefined)}>
          <LongText>{report.map(sentence).join('\n')}</LongText>
        </Banner>
      )
    )
  }
  const actions = (
    <span className="kb-actions" aria-busy={busy}>
      <RowButton variant="primary" onClick={recover}>
        Recover
      </RowButton>
      <Button onClick={() => setDiscarding(missing)}>Discard</Button>
    </span>
  )
  return (
    <>
      <Banner tone="warn" icon={History} actions={actions}>
        board.json was replaced, as by a git reset, and lacks <b>{amountOf(missing)}</b>. Recovering keeps
        what was written since. {error}
      </Banner>
      {discarding && (
        <ConfirmDialog
          danger
          title="Discard what is missing?"
          action="Discard for good"
          onConfirm={discard}
          onClose={() => setDiscarding(undefined)}
        >
          You lose {amountOf(discarding)}. This cannot be undone.
        </ConfirmDialog>
      )}
    </>
  )
}
