// Logic of the pages that needs no browser.
import { expect, test } from '@playwright/test'
import { isFinished } from '../src/data/model.ts'
import { findReusedIds, movesFor } from '../src/settings/column-moves.ts'
import { toDraft } from '../src/settings/draft.ts'
import { findProblems } from '../src/settings/problems.ts'

/** From `id` or `id:label`. */
const columnsOf = (words) =>
  words.split(' ').map((word) => ({ id: word.split(':')[0], label: word.split(':').at(-1) }))

const info = {
  columns: columnsOf('new todo done live canceled'),
  done_status: 'done',
  canceled_status: 'canceled',
}

test('no two roles share a column, and a claim lasts a year at most', () => {
  const problemsOf = (settings) => Object.fromEntries(findProblems(toDraft(settings)))
  expect(problemsOf({ claim_seconds: 31_536_000 })).toEqual({})
  expect(problemsOf({ claim_seconds: 31_536_001 })).toEqual({
    '/claim_seconds': expect.stringContaining('a year'),
  })
  expect(problemsOf({ review_status: 'done' })).toEqual({
    '/review_status': 'This is already the Done column.',
  })
  expect(problemsOf({ done_status: 'in_review' })).toEqual({
    '/done_status': 'This is already the Review column.',
  })
  expect(problemsOf({ ready_status: 'backlog', active_status: 'backlog' })).toEqual({
    '/active_status': 'This is already the Ready column.',
  })
  // With no column called done, the last one is.
  expect(problemsOf({ columns: columnsOf('todo in_review') })).toEqual({
    '/done_status': 'The last column counts as done, and is already the Review column.',
  })
})

test('columns from Done on are finished, except the canceled one', () => {
  const statuses = ['new', 'todo', 'done', 'live', 'canceled', 'unknown']
  expect(statuses.filter((status) => isFinished(info, status))).toEqual(['done', 'live'])
  expect(isFinished({ ...info, ready_status: 'live' }, 'live')).toBe(false)
})

test('tickets follow a new id, and those of a removed column stay open or finished', () => {
  const moves = (words, chosen = {}) =>
    movesFor(toDraft({ columns: columnsOf(words) }), info, chosen).map(
      ({ from, to, isRename }) => from + (isRename ? '=' : '>') + to,
    )
  expect(moves('new todo:Next done live canceled')).toEqual([])
  expect(moves('next:todo new done live canceled')).toEqual(['todo=next'])
  expect(moves('new next done live canceled')).toEqual(['todo=next'])
  expect(moves('new done canceled')).toEqual(['todo>new', 'live>done'])
  expect(moves('new done live canceled', { todo: 'canceled' })).toEqual(['todo>canceled'])
  expect(moves('new done live canceled', { todo: 'gone' })).toEqual(['todo>new'])
})

test('an id cannot pass from one column to another in one save', () => {
  const reused = (words) => [...findReusedIds(toDraft({ columns: columnsOf(words) }), info).keys()]
  expect(reused('todo:new ready:todo done live canceled')).toEqual(['/columns/0/id'])
  expect(reused('todo new:Ideas done')).toEqual([])
})
