import { type Info, isOpen, type Row } from '../data/model'

const { compare } = new Intl.Collator(undefined, { numeric: true })

type Value = number | string

/** Numbers count on through a change of prefix. */
const numberOf = (key: string): number => Number(key.slice(key.lastIndexOf('-') + 1)) || 0

function valueIn(column: string, row: Row, info: Info | undefined): Value {
  switch (column) {
    case 'title':
    case 'assignee':
      return row[column] ?? ''
    case 'status':
      return info?.columns.findIndex(({ id }) => id === row.status) ?? 0
    case 'priority':
      return info?.priorities.indexOf(row.priority) ?? 0
    case 'parent':
      return row.parent_key ? numberOf(row.parent_key) : Number.MAX_SAFE_INTEGER
    case 'updated':
      return Date.parse(row.updated_at)
    default:
      return 0
  }
}

/** Blanks come after every text. */
function order(one: Value, other: Value): number {
  if (typeof one === 'number' || typeof other === 'number') return Number(one) - Number(other)
  return one && other ? compare(one, other) : Number(!one) - Number(!other)
}

/** The order of a search, which only the board knows. */
export const RELEVANCE = 'relevance'

/** `sort` is a column's id, with a leading `-` for the reverse. Equal rows go by their keys. */
export function sorted(rows: Row[], sort: string, info: Info | undefined): Row[] {
  const [sign, column] = sort.startsWith('-') ? [-1, sort.slice(1)] : [1, sort]
  return rows
    .map((row) => ({ row, value: valueIn(column, row, info), number: numberOf(row.key) }))
    .sort((one, other) => sign * (order(one.value, other.value) || one.number - other.number))
    .map(({ row }) => row)
}

/** Column ids have no spaces, so this is none. */
export const OPEN = 'any open'

/** Whether the list's status filter lets a column's tickets through. */
export const admits = (filter: string, status: string, info: Info | undefined): boolean =>
  filter === OPEN ? isOpen(info, { status }) : filter === '' || filter === status

/** A ticket, or the heading of a group of them. */
export type Line = { id: string; rows: Row[] } & ({ row: Row } | { row?: undefined; heading: string })

export const lineOf = (row: Row): Line => ({ id: row.id, rows: [row], row })

/** A parent leads its own group. Groups come in the order of their first rows, and the parentless last. */
export function linesOf(rows: Row[], grouped: boolean, all: Row[]): Line[] {
  if (!grouped) return rows.map(lineOf)
  const parents = new Map(rows.map(({ parent_id, parent_key }) => [parent_id, parent_key]))
  const titles = new Map(all.filter(({ id }) => parents.has(id)).map(({ id, title }) => [id, title]))
  const groups = new Map<string, Row[]>()
  for (const row of rows) {
    const leads = parents.has(row.id)
    const id = leads ? row.id : (row.parent_id ?? '')
    const members = groups.get(id) ?? []
    members[leads ? 'unshift' : 'push'](row)
    groups.set(id, members)
  }
  return [...groups]
    .sort(([one], [other]) => Number(!one) - Number(!other))
    .flatMap(([id, members]) => {
      const heading = id ? `${parents.get(id) ?? id} ${titles.get(id) ?? ''}`.trim() : 'No parent'
      return [{ id: `group-${id}`, rows: members, heading }, ...members.map(lineOf)]
    })
}
