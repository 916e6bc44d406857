import { isRecord, isSame, without } from '../lib/shapes'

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
  {
    key: 'ready_status',
    label: 'Ready',
    usual: 'todo',
    hint: 'Agents claim tickets from here.',
    loss: 'agents cannot take the next ticket',
  },
  {
    key: 'active_status',
    label: 'Active',
    usual: 'in_progress',
    hint: 'A claimed ticket goes here.',
    loss: 'agents cannot claim tickets',
  },
  {
    key: 'review_status',
    label: 'Review',
    usual: 'in_review',
    hint: 'Tickets here are listed under Needs you.',
    loss: 'finished work is not handed to you',
  },
  {
    key: 'done_status',
    label: 'Done',
    usual: 'done',
    hint: 'A ticket here, or in a later column, is finished and no longer blocks others.',
    loss: 'the last column counts as done',
  },
  {
    key: 'canceled_status',
    label: 'Canceled',
    usual: 'canceled',
    hint: 'Work that was given up. It still blocks. With no such column, tickets cannot be canceled.',
  },
]

const COLUMN_REFERENCES = [{ key: 'default_status', usual: undefined }, ...ROLES]

export const textOf = (value: unknown): string => (value === undefined || value === null ? '' : String(value))

export const columnsOf = (draft: Draft): Draft[] =>
  Array.isArray(draft.columns)
    ? draft.columns.map((column) => (isRecord(column) ? column : { id: column }))
    : []

/** The id of the column that a role takes while it is not set. */
const usualOf = (draft: Draft, usual?: string): string | undefined =>
  usual === 'canceled' && !columnsOf(draft).some(({ id }) => id === usual) ? 'cancelled' : usual

/** The column that a role has in a draft: the one that is set, or the one that the worker would take. */
export function columnFor(draft: Draft, key: string): string | undefined {
  const ids = columnsOf(draft).map(({ id }) => textOf(id).trim())
  const usual = usualOf(draft, ROLES.find((role) => role.key === key)?.usual)
  const chosen = textOf(draft[key]).trim() || ids.find((id) => id === usual)
  if (chosen || key !== 'done_status') return chosen
  return ids.findLast((id) => id !== columnFor(draft, 'canceled_status'))
}

/** A count as it is typed: a number once it is one, and nothing while the field is empty. */
export const countOf = (text: string): number | string | undefined =>
  /^\s*\d+\s*$/.test(text) ? Number(text) : text || undefined

/** The guidance as the worker reads it. YAML makes a list of lines that start with a dash. */
export const guidanceOf = ({ guidance }: Draft): string =>
  Array.isArray(guidance) ? guidance.map((rule) => `- ${lineOf(rule)}`).join('\n') : lineOf(guidance)

// A rule with a colon in it has become a mapping.
const lineOf = (rule: unknown): string =>
  isRecord(rule)
    ? Object.entries(rule)
        .map(([name, value]) => `${name}: ${lineOf(value)}`)
        .join('\n')
    : textOf(rule)

/** Fills in the keys that the schema requires, as the worker does when they are missing. */
export function toDraft(value: unknown): Draft {
  const stored = isRecord(value) ? value : {}
  const draft = { data_path: 'data/kanban', id_prefix: 'KAN', columns: DEFAULT_COLUMNS, ...stored }
  return { default_status: columnsOf(draft)[0]?.id, ...draft }
}

/** Sets a key, or removes it for `undefined`. */
export function withKey(draft: Draft, key: string, value: unknown): Draft {
  return value === undefined ? without(draft, key) : { ...draft, [key]: value }
}

/** Replaces the columns. Settings that named the column `from` now name `to`, or return to their default. */
export function withColumns(draft: Draft, columns: Draft[], from?: unknown, to?: string): Draft {
  let next: Draft = { ...draft, columns }
  if (from === undefined || columns.some(({ id }) => id === from)) return next
  // A role that is not set belongs to the column with its usual id, and has to follow that too.
  for (const { key } of COLUMN_REFERENCES.filter(
    ({ key, usual }) => (draft[key] ?? usualOf(draft, usual)) === from,
  )) {
    next = withKey(next, key, to ?? (key === 'default_status' ? columns[0]?.id : undefined))
  }
  return next
}

/** The settings that were changed from `base` in `mine`, laid over `theirs`, and those that both changed. */
export function mergeSettings(theirs: Draft, base: Draft, mine: Draft): { merged: Draft; clashes: string[] } {
  const edited = Object.keys({ ...base, ...mine }).filter((key) => !isSame(base[key], mine[key]))
  return {
    merged: edited.reduce((merged, key) => withKey(merged, key, mine[key]), theirs),
    clashes: edited.filter((key) => !isSame(theirs[key], base[key]) && !isSame(theirs[key], mine[key])),
  }
}
