import { type Info, isFinished } from '../data/model'
import { columnFor, columnsOf, type Draft, textOf } from './draft'

export interface ColumnMove {
  from: string
  /** The name that `from` had. */
  label: string
  to: string
  /** `to` is the same column under a new id. */
  isRename: boolean
}

export interface MovePlan {
  boardFile: string
  columns: string[]
  moves: ColumnMove[]
}

export const idsOf = (draft: Draft): string[] => columnsOf(draft).map(({ id }) => textOf(id).trim())

/** For each column that the draft no longer has, where its tickets go. `chosen` is the person's word, by column. */
export function movesFor(draft: Draft, info: Info, chosen: Record<string, string>): ColumnMove[] {
  const ids = idsOf(draft)
  const labels = columnsOf(draft).map(({ id, label }) => textOf(label).trim() || textOf(id).trim())
  const isNew = (id?: string) => !info.columns.some((column) => column.id === id)
  return info.columns.flatMap(({ id: from, label }, at) => {
    if (ids.includes(from)) return []
    // The same row may have a new name as well, unless that row is another column's.
    const inPlace = isNew(ids[at]) && !info.columns.some((column) => column.label === labels[at])
    const renamed = ids[labels.indexOf(label)] ?? (inPlace ? ids[at] : undefined)
    const candidates = [
      chosen[from],
      renamed,
      isFinished(info, from) ? columnFor(draft, 'done_status') : textOf(draft.default_status),
      ...ids,
    ]
    const to = candidates.find((id) => id && ids.includes(id))
    return to ? [{ from, label, to, isRename: to === renamed }] : []
  })
}

/** By JSON pointer, each id that passes from one column to another, which would get its tickets too. */
export function findReusedIds(draft: Draft, info: Pick<Info, 'columns'> | undefined): Map<string, string> {
  const ids = idsOf(draft)
  const labels = columnsOf(draft).map(({ label }) => textOf(label).trim())
  const reused = (info?.columns ?? []).flatMap(({ id, label }): [string, string][] => {
    const at = ids.indexOf(id)
    const hasPassed = at >= 0 && labels[at] !== label && labels.includes(label)
    return hasPassed
      ? [[`/columns/${at}/id`, `The tickets of ${label} have this id. Save its new id first.`]]
      : []
  })
  return new Map(reused)
}

/** Whether the settings in force are those that a plan was made for. */
export const isDue = ({ boardFile, columns }: MovePlan, info: Info): boolean =>
  boardFile === info.board_file && columns.join('\n') === info.columns.map(({ id }) => id).join('\n')
