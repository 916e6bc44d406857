import { Pencil, X } from 'lucide-react'
import { IconButton } from '../components/Button'
import { ErrorText } from '../components/feedback'
import { LinkedText } from '../components/Prose'
import { Section } from '../components/Section'
import { useUnsaved } from '../console/pane'
import type { Condition } from '../data/model'
import { focusAtEnd } from '../lib/focus'
import { useAction } from '../lib/hooks'
import { keyOf } from '../lib/keys'
import { useStored } from '../lib/stored'
import { AddField } from './AddField'
import { usePending } from './pending'
import type { TicketProps } from './ticket-query'

export function Conditions({ ticket, query }: TicketProps) {
  const conditions = ticket.acceptance ?? []
  const { values, error, save } = usePending<boolean>()
  const [rewordings, setRewordings] = useStored<Record<string, string>>(
    `kanban:draft:${ticket.id}:conditions`,
    {},
  )
  const rewording = useAction()
  useUnsaved(Object.keys(rewordings).length > 0)

  const rewrite = (edit: (current: Condition[]) => string[]) =>
    query.replace(({ acceptance = [] }) => ({ acceptance: edit(acceptance) }))
  const texts = (list: Condition[]) => list.map(({ text }) => text)
  const check = (id: string, done: boolean) =>
    save(id, done, () => query.update({ [done ? 'check' : 'uncheck']: [id] }))
  const remove = ({ id, done }: Condition) =>
    save(id, done, () => rewrite((current) => texts(current.filter((other) => other.id !== id))))

  const stopRewording = (id: string) =>
    setRewordings(Object.fromEntries(Object.entries(rewordings).filter(([other]) => other !== id)))
  const reword = (id: string, text: string) =>
    rewording.run(async () => {
      if (!text.trim()) throw new Error('A condition needs a text.')
      await rewrite((current) => {
        const at = current.findIndex((other) => other.id === id)
        return at < 0 ? [...texts(current), text] : texts(current).with(at, text)
      })
      stopRewording(id)
    })

  // A condition that someone removes while it is being reworded stays until that is done.
  const removed = Object.keys(rewordings).filter((id) => !conditions.some((condition) => condition.id === id))
  const rows = [...conditions, ...removed.map((id) => ({ id, text: '', done: false }))]

  return (
    <Section title="Conditions" count={ticket.checked && `${ticket.checked.done}/${ticket.checked.total}`}>
      <ul className="kb-conditions">
        {rows.map((condition) => {
          const { id, text, done } = condition
          const draft = rewordings[id]
          return draft === undefined ? (
            <li key={id}>
              <label>
                <input
                  type="checkbox"
                  checked={values[id] ?? done}
                  onChange={(event) => check(id, event.target.checked)}
                />
                <span>
                  <LinkedText>{text}</LinkedText>
                </span>
              </label>
              <span className="kb-key">{id}</span>
              <IconButton
                icon={Pencil}
                label={`Reword ${id}`}
                onClick={() => setRewordings({ ...rewordings, [id]: text })}
              />
              <IconButton icon={X} label={`Remove ${id}`} onClick={() => remove(condition)} />
            </li>
          ) : (
            <li key={id}>
              <input
                ref={focusAtEnd}
                className="kb-input"
                aria-label={`Text of ${id}`}
                value={draft}
                readOnly={rewording.busy}
                onChange={(event) => setRewordings({ ...rewordings, [id]: event.target.value })}
                onKeyDown={(event) => {
                  if (keyOf(event) === 'Enter') reword(id, draft)
                  if (keyOf(event) === 'Escape' && draft === text) stopRewording(id)
                }}
              />
              <IconButton icon={X} label="Discard the new wording" onClick={() => stopRewording(id)} />
            </li>
          )
        })}
      </ul>
      <ErrorText>{error ?? rewording.error}</ErrorText>
      <AddField
        label="Add a condition"
        draftKey={`${ticket.id}:condition`}
        onAdd={(text) => rewrite((current) => [...texts(current), text])}
      />
    </Section>
  )
}
