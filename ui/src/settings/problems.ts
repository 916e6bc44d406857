import { columnFor, columnsOf, type Draft, ROLES, textOf } from './draft'

/** A `${VAR:default}` template can be judged only once it is filled in. */
export const isTemplate = (text: string): boolean => /\$\{.+\}/.test(text)

const isCount = (text: string): boolean => /^0*[1-9]\d*$/.test(text) && Number.isSafeInteger(Number(text))

const LONGEST_CLAIM_SECONDS = 365 * 24 * 3600

/**
 * What the worker would silently repair in a draft, by JSON pointer.
 *
 * Its schema accepts everything, so that a bad stored value never stops it from starting.
 */
export function findProblems(draft: Draft): Map<string, string> {
  const problems = new Map<string, string>()
  const check = (pointer: string, value: unknown, isValid: (text: string) => boolean, message: string) => {
    const text = textOf(value).trim()
    if (!isTemplate(text) && !isValid(text) && !problems.has(pointer)) problems.set(pointer, message)
  }
  const columns = columnsOf(draft)
  const ids = columns.map(({ id }) => textOf(id).trim())
  const isColumn = (id: string) => ids.includes(id) || ids.some(isTemplate)

  if (columns.length === 0) problems.set('/columns', 'Add at least one column.')
  for (const [at, { id, wip_limit }] of columns.entries()) {
    check(`/columns/${at}/id`, id, (text) => text !== '', 'A column needs an id.')
    check(`/columns/${at}/id`, id, (text) => ids.indexOf(text) === at, 'Another column has this id.')
    check(
      `/columns/${at}/wip_limit`,
      wip_limit,
      (text) => text === '' || isCount(text),
      'A limit is a whole number above 0, or empty.',
    )
  }
  check(
    '/id_prefix',
    draft.id_prefix,
    (text) => /^[a-z][a-z\d]*$/i.test(text),
    'Use letters and digits, a letter first.',
  )
  check('/data_path', draft.data_path, (text) => text !== '', 'Name a folder.')
  check('/claim_seconds', draft.claim_seconds ?? 1, isCount, 'Use a whole number above 0.')
  check(
    '/claim_seconds',
    draft.claim_seconds,
    (text) => Number(text) <= LONGEST_CLAIM_SECONDS,
    `A claim lasts a year at most, which is ${LONGEST_CLAIM_SECONDS} seconds.`,
  )
  for (const key of ['default_status', ...ROLES.map((role) => role.key)]) {
    check(`/${key}`, draft[key], (id) => id === '' || isColumn(id), 'This is not one of the columns.')
  }
  for (const [at, one] of ROLES.entries()) {
    const column = columnFor(draft, one.key)
    const other = column && ROLES.slice(at + 1).find(({ key }) => columnFor(draft, key) === column)
    if (!other) continue
    // The mark goes to a role that was chosen. Two defaults meet only when Done falls to the last column.
    const [marked, first] = draft[one.key] && !draft[other.key] ? [one, other] : [other, one]
    const subject = draft[marked.key] ? 'This' : 'The last column counts as done, and'
    check(`/${marked.key}`, column, () => false, `${subject} is already the ${first.label} column.`)
  }
  return problems
}

/** What stops working because a role has no column. A board without agents may want that, so it can be saved. */
export function findLostRoles(draft: Draft): string[] {
  const ids = columnsOf(draft).map(({ id }) => textOf(id).trim())
  return ROLES.filter(
    ({ key, usual, loss }) =>
      loss && !draft[key] && !ids.includes(textOf(draft[key] ?? usual)) && !ids.some(isTemplate),
  ).map(({ label, loss }) => `No ${label} column is set, so ${loss}. Choose one under Teamwork.`)
}
