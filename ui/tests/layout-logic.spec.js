// Logic of the pages that needs no browser.
import { expect, test } from '@playwright/test'
import { withParents } from '../src/graph/family.ts'
import { linesFor } from '../src/graph/layout.ts'
import { shiftOf } from '../src/list/steady-lines.ts'

const rows = (ids) => [...ids].map((id) => ({ id }))

test('the list follows the rows in view, and knows when some of them have moved even so', () => {
  const shift = (after, first) => shiftOf(rows('abcdefgh'), rows(after), first, 3)
  expect(shift('xyabcdefgh', 3)).toEqual({ by: 2, isUneven: false })
  expect(shift('abcdefg', 3)).toEqual({ by: 0, isUneven: false })
  expect(shift('abcdfgh', 3)).toMatchObject({ isUneven: true })
  expect(shift('xabcdefgh', 0)).toEqual({ by: 0, isUneven: true })
})

test('the parent’s blockers lead to the children that wait for no sibling', () => {
  const own = new Map(Object.entries({ a: [], b: rows('a'), c: rows('x'), d: rows('p') }))
  const drawn = withParents(own, [{ id: 'p' }, { id: 'q', deleted: true }])
  expect(Object.fromEntries(drawn)).toEqual({ a: rows('p'), b: rows('a'), c: rows('xp'), d: rows('p') })
})

test('a box of the graph has as many lines as its title needs', () => {
  const titles = [
    '',
    'Add the table',
    'Import the customers of the old shop in batches',
    '表'.repeat(20),
    'x'.repeat(999),
  ]
  expect(titles.map(linesFor)).toEqual([1, 1, 2, 2, 5])
})
