import { useState } from 'react'
import { KINDS, type Kind, namesOf, optionsOf } from '../data/groupings'
import { columnOptions } from '../data/model'
import { me, OWNER } from '../data/people'
import { useInfo, useRuntime } from '../data/runtime'
import { focusAtEnd } from '../lib/focus'
import { keyOf } from '../lib/keys'
import { useStore } from '../lib/store'
import { capitalized } from '../lib/text'
import { Avatar, displayName, PriorityIcon, StatusIcon } from './marks'
import { SavingSelect } from './SavingSelect'
import type { Option } from './Select'

interface FieldProps {
  value: string
  onChange(value: string): void
}

export function StatusSelect(props: FieldProps) {
  const options = columnOptions(useInfo())
  return (
    <SavingSelect
      aria-label="Status"
      icon={<StatusIcon status={props.value} />}
      options={options}
      {...props}
    />
  )
}

export function usePriorityOptions(): Option[] {
  return (useInfo()?.priorities ?? []).map((value) => ({ value, label: capitalized(value) }))
}

export function PrioritySelect(props: FieldProps) {
  const icon = <PriorityIcon priority={props.value} />
  return <SavingSelect aria-label="Priority" icon={icon} options={usePriorityOptions()} {...props} />
}

/** The kinds of which the board has any. A board that uses neither shows no field for them. */
export function useKindsInUse(): Kind[] {
  const info = useInfo()
  return KINDS.filter((kind) => namesOf(info, kind).length > 0)
}

export function GroupingSelect({ kind, ...props }: FieldProps & { kind: Kind }) {
  const options = [
    { value: '', label: `No ${kind}` },
    ...optionsOf(useInfo(), kind, (id) => id === props.value),
  ]
  return <SavingSelect aria-label={capitalized(kind)} options={options} {...props} />
}

// Assignees are trimmed, so no real one is a space.
const SOMEONE_ELSE = ' '
const UNCHANGED = '  '

interface AssigneeProps extends Partial<FieldProps> {
  known?: string[]
  onChange(value: string): void
  /** For several tickets: offers to leave each as it is, which is what no `value` means. */
  onKeep?(): void
}

/** Offers the people, the agents' profiles, the `known` names on the board, and any other name. */
export function AssigneeSelect({ value, known = [], onChange, onKeep }: AssigneeProps) {
  const agents = useStore(useRuntime().agents).data ?? []
  const people = [...new Set([me(), OWNER, ...(useInfo()?.people ?? [])])]
  const [naming, setNaming] = useState<boolean>()
  if (naming) {
    const finish = (name: string) => {
      setNaming(false)
      if (name.trim()) onChange(name.trim())
    }
    return (
      <input
        ref={focusAtEnd}
        className="kb-input"
        aria-label="Assignee's name"
        placeholder="Name, then Enter"
        onBlur={(event) => finish(event.target.value)}
        onKeyDown={(event) => {
          if (keyOf(event) !== 'Enter' && keyOf(event) !== 'Escape') return
          event.preventDefault()
          finish(event.key === 'Enter' ? event.currentTarget.value : '')
        }}
      />
    )
  }
  const options = [
    ...(onKeep ? [{ value: UNCHANGED, label: 'Unchanged' }] : []),
    { value: '', label: 'Unassigned' },
    ...people.map((name) => ({ value: name, label: displayName(name) })),
    ...agents.map(({ id, name }) => ({ value: id, label: name })),
    ...known
      .filter((name) => !people.includes(name) && !agents.some(({ id }) => id === name))
      .map((name) => ({ value: name, label: name })),
    { value: SOMEONE_ELSE, label: 'Someone else…' },
  ]
  return (
    <SavingSelect
      aria-label="Assignee"
      autoFocus={naming === false}
      icon={<Avatar name={value} />}
      value={value ?? UNCHANGED}
      options={options}
      onChange={(next) =>
        next === SOMEONE_ELSE ? setNaming(true) : next === UNCHANGED ? onKeep?.() : onChange(next)
      }
    />
  )
}
