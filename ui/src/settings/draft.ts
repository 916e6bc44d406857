import { isRecord } from '../lib/shapes'

/** The stored settings as written: unrepaired, with templates and unknown keys. */
export type Draft = Record<string, unknown>

const DEFAULT_COLUMNS = [
  { id: 'backlog', label: 'Backlog' },
  { id: 'todo', label: 'To do' },
  { id: 'in_progress', label: 'In progress' },
  { id: 'in_review', label: 'In review' },
  { id: 'done', label: 'Done' },
]

export const DEFAULT_PRIORITIES = ['low', 'medium', 'high', 'urgent']

export const ROLES = [
  { key: 'ready_status', label: 'Ready', usual: 'todo', hint: 'Agents claim tickets from here.' },
  { key: 'active_status', label: 'Active', usual: 'in_progress', hint: 'A claimed ticket goes here.' },
  {
    key: 'review_status',
    label: 'Review',
    usual: 'in_review',
    hint: 'Tickets here are listed under Needs you.',
  },
  { key: 'done_status', label: 'Done', usual: 'done', hint: 'A ticket here no longer blocks others.' },
]

const COLUMN_REFERENCES = ['default_status', ...ROLES.map(({ key }) => key)]

export const textOf = (value: unknown): string => (value === undefined || value === null ? '' : String(value))

export const columnsOf = (draft: Draft): Draft[] =>
  Array.isArray(draft.columns)
    ? draft.columns.map((column) => (isRecord(column) ? column : { id: column }))
    : []

/** Fills in the keys that the schema requires, as the worker does when they are missing. */
export function toDraft(value: unknown): Draft {
  const stored = isRecord(value) ? value : {}
  const draft = { data_path: 'data/kanban', id_prefix: 'KAN', columns: DEFAULT_COLUMNS, ...stored }
  return { default_status: columnsOf(draft)[0]?.id, ...draft }
}

/** Sets a key, or removes it for `undefined`. */
export function withKey(draft: Draft, key: string, value: unknown): Draft {
  const { [key]: _old, ...rest } = draft
  return value === undefined ? rest : { ...draft, [key]: value }
}

/** Replaces the columns. Settings that named the column `from` now name `to`, or return to their default. */
export function withColumns(draft: Draft, columns: Draft[], from?: unknown, to?: string): Draft {
  let next: Draft = { ...draft, columns }
  if (from === undefined || columns.some(({ id }) => id === from)) return next
  for (const key of COLUMN_REFERENCES.filter((key) => draft[key] === from)) {
    next = withKey(next, key, to ?? (key === 'default_status' ? columns[0]?.id : undefined))
  }
  return next
}
