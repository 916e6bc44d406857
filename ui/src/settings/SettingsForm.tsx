import { type ReactNode, useEffect, useId, useRef, useState } from 'react'
import { CodeText } from '../components/CodeText'
import { Banner, ErrorText } from '../components/feedback'
import { Section } from '../components/Section'
import { type Option, Select } from '../components/Select'
import type { ConfigFormProps } from '../console/types'
import { useInfo } from '../data/runtime'
import { splitList } from '../lib/text'
import { ColumnMoves } from './ColumnMoves'
import { ColumnsEditor } from './ColumnsEditor'
import { findReusedIds } from './column-moves'
import {
  columnFor,
  columnsOf,
  countOf,
  DEFAULT_PRIORITIES,
  guidanceOf,
  ROLES,
  textOf,
  toDraft,
  withKey,
} from './draft'
import { findLostRoles, findProblems } from './problems'

interface Control {
  id: string
  'data-field': string
  'aria-invalid': boolean
  'aria-describedby': string
}

const ON_ACCEPTANCE: Option[] = [
  { value: '', label: 'Default (move it to review)' },
  { value: 'review', label: 'Move it to review' },
  { value: 'done', label: 'Move it to done' },
  { value: 'off', label: 'Leave it where it is' },
]

const ACCEPT_BY: Option[] = [
  { value: '', label: 'Default (anyone)' },
  { value: 'anyone', label: 'Anyone' },
  { value: 'other', label: 'Anyone but its assignee' },
  { value: 'user', label: 'Only you' },
]

export function SettingsForm({
  value,
  onChange,
  errors: hostErrors = new Map(),
  focusField,
}: ConfigFormProps) {
  const info = useInfo()
  const draft = toDraft(value)
  const errors = new Map([...hostErrors, ...findReusedIds(draft, info), ...findProblems(draft)])
  const form = useRef<HTMLDivElement>(null)
  const formId = useId()
  // The text as typed, with its trailing comma, for as long as it still means the draft's list.
  const [typedPriorities, setTypedPriorities] = useState('')

  const focusPath = focusField?.join('.')
  useEffect(() => {
    if (!focusPath) return
    const controls = [...(form.current?.querySelectorAll<HTMLElement>('[data-field]') ?? [])]
    const related = (field = '') =>
      `${field}.`.startsWith(`${focusPath}.`) || focusPath.startsWith(`${field}.`)
    controls.find(({ dataset }) => related(dataset.field))?.focus()
  }, [focusPath])

  const set = (key: string, next: unknown) => onChange(withKey(draft, key, next))

  const field = (key: string, label: string, hint: ReactNode, control: (props: Control) => ReactNode) => {
    const id = `${formId}-${key}`
    const error = [...errors].find(([pointer]) => `${pointer}/`.startsWith(`/${key}/`))?.[1]
    return (
      <div key={key} className="kb-field">
        <div>
          <label htmlFor={id}>{label}</label>
          <p id={`${id}-hint`}>{hint}</p>
        </div>
        <div>
          {control({ id, 'data-field': key, 'aria-invalid': !!error, 'aria-describedby': `${id}-hint` })}
          <ErrorText>{error}</ErrorText>
        </div>
      </div>
    )
  }
  const input =
    (text: string, onType: (text: string) => void, placeholder?: string) => (control: Control) => (
      <input
        className="kb-input"
        spellCheck={false}
        placeholder={placeholder}
        value={text}
        onChange={({ target }) => onType(target.value)}
        {...control}
      />
    )
  const required = (key: string) => input(textOf(draft[key]), (text) => set(key, text))
  const select = (key: string, options: Option[]) => (control: Control) => (
    <Select
      value={textOf(draft[key])}
      options={options}
      onChange={(next) => set(key, next || undefined)}
      {...control}
    />
  )

  const columns = columnsOf(draft)
    .map(({ id, label }) => ({ value: textOf(id), label: textOf(label) || textOf(id) }))
    .filter((column) => column.value !== '')
  const roleOptions = ({ key }: (typeof ROLES)[number]): Option[] => {
    const fallback = columns.find(({ value }) => value === columnFor(withKey(draft, key, undefined), key))
    return [{ value: '', label: `Default (${fallback?.label ?? 'none'})` }, ...columns]
  }

  const priorities = Array.isArray(draft.priorities) ? draft.priorities.join(', ') : textOf(draft.priorities)
  const typePriorities = (text: string) => {
    const list = splitList(text)
    setTypedPriorities(text)
    set('priorities', list.length > 0 ? list : undefined)
  }
  const resolved = (words: string, path?: string) => (
    <>
      {words} {path && <code className="kb-path">{path}</code>}
    </>
  )

  return (
    <div ref={form} className="kb-root kb-settings">
      {info?.problems.map((problem) => (
        <Banner key={problem} tone="warn">
          <CodeText>{problem}</CodeText>
        </Banner>
      ))}
      <Section title="Columns">
        <p className="kb-faint">
          From left to right. Columns after Done count as finished, except Canceled. Agents cannot add to a
          column that has reached its limit; you can.
        </p>
        <ColumnsEditor draft={draft} errors={errors} onChange={onChange} />
        {info && <ColumnMoves draft={draft} info={info} />}
        {findLostRoles(draft).map((warning) => (
          <Banner key={warning} tone="warn">
            {warning}
          </Banner>
        ))}
      </Section>
      <Section title="Tickets">
        {field(
          'id_prefix',
          'Key prefix',
          'The KAN in KAN-12. Existing keys stay as they are.',
          required('id_prefix'),
        )}
        {field(
          'default_status',
          'Default column',
          'Where a new ticket lands.',
          select('default_status', columns),
        )}
        {field(
          'priorities',
          'Priorities',
          'Lowest first, with commas between them. The first is the default.',
          input(
            splitList(typedPriorities).join(', ') === priorities ? typedPriorities : priorities,
            typePriorities,
            DEFAULT_PRIORITIES.join(', '),
          ),
        )}
      </Section>
      <Section title="Teamwork">
        {ROLES.map((role) =>
          field(role.key, `${role.label} column`, role.hint, select(role.key, roleOptions(role))),
        )}
        {field(
          'claim_seconds',
          'Claim length in seconds',
          'A claim lapses after this long with no word from its holder.',
          input(textOf(draft.claim_seconds), (text) => set('claim_seconds', countOf(text)), '3600'),
        )}
        {field(
          'on_acceptance',
          'When all conditions are checked',
          'What happens to an active ticket.',
          select('on_acceptance', ON_ACCEPTANCE),
        )}
        {field(
          'accept_by',
          'Who may accept work',
          'Who can make a ticket done. You always can.',
          select('accept_by', ACCEPT_BY),
        )}
        {field(
          'guidance',
          'Guidance',
          'Standing rules, such as the definition of done. Every brief has them.',
          (control) => (
            <textarea
              className="kb-input kb-reason"
              rows={4}
              value={guidanceOf(draft)}
              onChange={({ target }) => set('guidance', target.value || undefined)}
              {...control}
            />
          ),
        )}
      </Section>
      <Section title="Files">
        {field(
          'data_path',
          'Data folder',
          resolved('Another folder is another board; nothing is copied. In use:', info?.board_file),
          required('data_path'),
        )}
        {field(
          'agents_path',
          'Agents folder',
          resolved('Profiles to assign when iii-directory has none. In use:', info?.agents_path_resolved),
          input(textOf(draft.agents_path), (text) => set('agents_path', text || undefined), 'agents'),
        )}
      </Section>
    </div>
  )
}
