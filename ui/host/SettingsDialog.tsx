import { useCallback, useEffect, useState } from 'react'
import { Button } from '../src/components/Button'
import { Dialog } from '../src/components/Dialog'
import { ErrorText, Loading } from '../src/components/feedback'
import type { Loaded } from '../src/data/query'
import { useAction } from '../src/lib/hooks'
import { messageOf } from '../src/lib/shapes'
import { useStore } from '../src/lib/store'
import { useStored } from '../src/lib/stored'
import { toDraft } from '../src/settings/draft'
import { findProblems } from '../src/settings/problems'
import { Crash } from './Crash'
import { client, slots } from './registry'

interface Entry {
  value: unknown
  schema: object | null
}

const call = <T,>(name: string, payload: object): Promise<T> =>
  client.trigger<T>(`configuration::${name}`, payload, { timeoutMs: 5000 })

/** Owns loading, checking and saving; the script's form only edits the draft, which outlives the dialog. */
export function SettingsDialog({ id, onClose }: { id: string; onClose(): void }) {
  const Form = useStore(slots.forms).find((form) => form.id === id)?.Form
  const [entry, setEntry] = useState<Loaded<Entry>>({})
  const [draft, setDraft] = useStored<unknown>(`kanban:draft:settings:${id}`, null, 'tab')
  const { error, run } = useAction()

  const load = useCallback(() => {
    Promise.all([call<Entry>('get', { id, raw: true }), call<Entry>('schema', { id })]).then(
      ([{ value }, { schema }]) => setEntry({ data: { value, schema } }),
      (failure) => setEntry({ error: messageOf(failure) }),
    )
  }, [id])
  useEffect(load, [load])

  const stored = entry.data?.value
  const dirty = draft !== null && entry.data !== undefined && JSON.stringify(draft) !== JSON.stringify(stored)
  const invalid = dirty && findProblems(toDraft(draft)).size > 0
  const save = () =>
    run(async () => {
      await call('set', { id, value: draft })
      setDraft(null)
      onClose()
    })

  return (
    <Dialog title="Settings" size="large" onClose={onClose}>
      <div className="kb-dialog-body">
        <Loading state={entry} what="the settings" onRetry={load}>
          {({ value, schema }) => (
            <Crash>
              {Form && <Form id={id} schema={schema} value={draft ?? value} onChange={setDraft} />}
            </Crash>
          )}
        </Loading>
      </div>
      <div className="kb-dialog-foot">
        <ErrorText>{error}</ErrorText>
        <span className="kb-hint">
          {dirty && (invalid ? 'Correct the marked fields' : 'Unsaved changes')}
        </span>
        <Button variant="ghost" disabled={!dirty} onClick={() => setDraft(null)}>
          Reset
        </Button>
        <Button variant="primary" disabled={!dirty || invalid} onClick={save}>
          Save
        </Button>
      </div>
    </Dialog>
  )
}
