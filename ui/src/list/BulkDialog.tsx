import { X } from 'lucide-react'
import { type FormEvent, useRef, useState } from 'react'
import { Button, IconButton } from '../components/Button'
import { Dialog } from '../components/Dialog'
import { Banner, ErrorText } from '../components/feedback'
import { Property } from '../components/Property'
import { type Option, Select } from '../components/Select'
import { AssigneeSelect, useKindsInUse, usePriorityOptions } from '../components/ticket-selects'
import { useAction } from '../data/action'
import { type Kind, optionsOf } from '../data/groupings'
import { columnOptions, type Facets, type Info, isOpen, type Row } from '../data/model'
import { useRuntime } from '../data/runtime'
import { capitalized, counted, randomId, splitList } from '../lib/text'
import { type PickerHandle, TicketPicker } from '../ticket/TicketPicker'
import { type Applied, applyEdit, type BulkEdit, labelKey, planEdit, Refusal } from './bulk'

/** Ids have no spaces, and no value at all leaves a field unchanged. */
const NONE = ' '
const NO_PARENT = { id: '', name: 'No parent' }

interface BulkDialogProps {
  rows: Row[]
  info: Info
  facets?: Facets
  /** Resolves to the rows as they are now. */
  reload(): Promise<Row[]>
  onApplied(applied: Applied): void
  onClose(): void
}

export function BulkDialog({ rows, info, facets, reload, onApplied, onClose }: BulkDialogProps) {
  const { api } = useRuntime()
  // The edit is for the tickets as they were when the dialog opened, whatever happens behind it.
  const [seen, setSeen] = useState(rows)
  const [values, setValues] = useState<Pick<BulkEdit, 'status' | 'priority' | 'assignee' | Kind>>({})
  const [parent, setParent] = useState<typeof NO_PARENT>()
  const [added, setAdded] = useState('')
  const [removed, setRemoved] = useState<string[]>([])
  const [keys] = useState(() => new Map<string, string>())
  const edit = { ...values, parent_id: parent?.id, add_labels: splitList(added), remove_labels: removed }
  const { busy, error, run } = useAction(edit)
  const picker = useRef<PickerHandle<string>>(null)
  const labels = new Map(seen.flatMap((row) => row.labels).map((label) => [labelKey(label), label]))
  const evicted = seen.filter(
    ({ claim, status }) =>
      claim && ((values.status ?? status) !== status || (values.assignee ?? claim.actor) !== claim.actor),
  )
  const silenced = seen.filter(
    ({ waiting }) => waiting && values.status && values.status === info.canceled_status,
  )
  const reopened = seen.filter(
    (row) => !isOpen(info, row) && isOpen(info, { status: values.status ?? row.status }),
  )
  const effects = [
    reopened.length > 0 && `reopens ${counted(reopened.length, 'finished ticket')}`,
    evicted.length > 0 && `ends ${counted(evicted.length, 'claim')}`,
    silenced.length > 0 && `withdraws the questions on ${counted(silenced.length, 'ticket')}`,
  ].filter((effect) => effect !== false)

  const submit = (event: FormEvent) => {
    event.preventDefault()
    run(async () => {
      const plan = planEdit(seen, { ...edit, parent_id: edit.parent_id ?? (await picker.current?.finish()) })
      if (plan.calls.length === 0) throw new Error('This would change none of them.')
      // The same edit keeps its key, so that trying again after a lost reply finds its result.
      const content = JSON.stringify(plan.calls)
      const key = keys.get(content) ?? randomId()
      keys.set(content, key)
      try {
        onApplied(await applyEdit(api, plan, key))
      } catch (failure) {
        if (failure instanceof Refusal) {
          const now = new Map((await reload()).map((row) => [row.id, row]))
          setSeen(seen.flatMap(({ id }) => now.get(id) ?? []))
        }
        throw failure
      }
      await reload()
      onClose()
    })
  }
  const select = (field: 'status' | 'priority' | Kind, name: string, options: Option[]) => (
    <Property key={field} name={name}>
      <Select
        aria-label={name}
        data-initial-focus={field === 'status' || undefined}
        value={values[field] === '' ? NONE : (values[field] ?? '')}
        options={[{ value: '', label: 'Unchanged' }, ...options]}
        onChange={(value) => setValues({ ...values, [field]: value ? value.trim() : undefined })}
      />
    </Property>
  )
  const pickParent = async (reference: string) => {
    const { id, key, title } = await api.ticket(reference)
    setParent({ id, name: `${key} ${title}` })
    return id
  }

  return (
    <Dialog title={`Edit ${counted(seen.length, 'ticket')}`} size="medium" onClose={onClose}>
      <form onSubmit={submit}>
        <div className="kb-dialog-body">
          <fieldset disabled={busy}>
            <dl className="kb-bulk-fields">
              {select('status', 'Status', columnOptions(info))}
              {select('priority', 'Priority', usePriorityOptions())}
              <Property name="Assignee">
                <AssigneeSelect
                  value={values.assignee}
                  known={facets?.assignees}
                  onKeep={() => setValues({ ...values, assignee: undefined })}
                  onChange={(assignee) => setValues({ ...values, assignee })}
                />
              </Property>
              {useKindsInUse().map((kind) =>
                select(kind, capitalized(kind), [
                  { value: NONE, label: `No ${kind}` },
                  ...optionsOf(info, kind, () => false),
                ]),
              )}
              <Property name="Parent">
                {parent ? (
                  <span className="kb-value">
                    <span className="kb-line-title">{parent.name}</span>
                    <IconButton
                      icon={X}
                      label="Leave the parent unchanged"
                      onClick={() => setParent(undefined)}
                    />
                  </span>
                ) : (
                  <>
                    <TicketPicker
                      ref={picker}
                      label="Set a parent"
                      except={seen.map(({ id }) => id)}
                      onPick={pickParent}
                    />
                    {seen.some(({ parent_id }) => parent_id) && (
                      <Button onClick={() => setParent(NO_PARENT)}>Remove the parent</Button>
                    )}
                  </>
                )}
              </Property>
              <Property name="Add labels">
                <input
                  className="kb-input"
                  aria-label="Add labels"
                  placeholder="With commas between them"
                  value={added}
                  onChange={(event) => setAdded(event.target.value)}
                />
              </Property>
              {labels.size > 0 && (
                <Property name="Remove labels">
                  {[...labels.values()].sort().map((label) => (
                    <label key={label}>
                      <input
                        type="checkbox"
                        aria-label={`Remove the label ${label}`}
                        checked={removed.includes(label)}
                        onChange={({ target }) =>
                          setRemoved(
                            target.checked ? [...removed, label] : removed.filter((other) => other !== label),
                          )
                        }
                      />
                      {label}
                    </label>
                  ))}
                </Property>
              )}
            </dl>
          </fieldset>
          {effects.length > 0 && (
            <Banner tone="warn">This {new Intl.ListFormat('en-GB').format(effects)}.</Banner>
          )}
          <ErrorText>{error}</ErrorText>
        </div>
        <div className="kb-dialog-foot">
          <Button variant="ghost" onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" variant="primary" aria-disabled={busy}>
            Apply
          </Button>
        </div>
      </form>
    </Dialog>
  )
}
