import { callIndexOf, explain } from '../src/data/failures.ts'
import { expect, test } from './support/fixtures.js'

/** As over HTTP and through an engine, with a message from which nothing can be read. */
const formsOf = ({ code, details }) => [
  { code, message: 'reworded', details },
  { code, message: 'reworded', stacktrace: JSON.stringify(details) },
]

test('the board’s refusals are worded from their details alone', async ({ kanban }) => {
  const [{ updated_at }] = await kanban.create('One', { title: 'Two', status: 'todo', blocked_by: ['KAN-1'] })
  await kanban.call('ticket::move', { id: 'KAN-1', status: 'todo', actor: 'ada' })
  const refusalOf = (name, payload) =>
    kanban.call(name, { id: 'KAN-1', ...payload }).catch(({ cause }) => cause)
  for (const [name, payload, words] of [
    ['ticket::get', { id: 'KAN-9' }, /^There is no ticket KAN-9\.$/],
    ['ticket::update', { title: ' ' }, /^A ticket needs a title\.$/],
    ['ticket::update', { title: 'x'.repeat(1001) }, /^Title .*1000/],
    ['ticket::update', { check: ['AC-1'] }, /^That condition has just been removed\.$/],
    ['ticket::update', { blocked_by: ['KAN-2'] }, /each other: KAN-\d → KAN-\d → KAN-\d\.$/],
    ['ticket::move', { status: 'done', before_id: 'KAN-2' }, /^The card beside it/],
    ['ticket::move', { status: 'done', if_unchanged_since: updated_at }, /^ada moved it just now/],
    ['ticket::accept', {}, /^It is no longer in review/],
  ]) {
    for (const error of formsOf(await refusalOf(name, payload))) expect(explain(error)).toMatch(words)
  }

  const calls = ['KAN-1', 'KAN-9'].map((id) => ({ function: 'ticket::update', args: { id, title: 'New' } }))
  for (const error of formsOf(await refusalOf('batch', { id: undefined, calls }))) {
    expect([callIndexOf(error), explain(error)]).toEqual([1, 'There is no ticket KAN-9.'])
  }
})

test('an error without details shows its message', () => {
  for (const stacktrace of [undefined, 'at main.rs:1', 'null', '7']) {
    const error = { code: 'invocation_failed', message: 'the engine gave up', stacktrace }
    expect([callIndexOf(error), explain(error)]).toEqual([undefined, 'The engine gave up.'])
  }
  expect(explain(new Error('Say what has to change.'))).toBe('Say what has to change.')
})

test('a long cycle is cut short', () => {
  const tickets = Array.from({ length: 5000 }, (_, at) => `KAN-${at + 1}`)
  expect(explain({ code: 'DEPENDENCY_CYCLE', details: { tickets } })).toMatch(/KAN-11 → … → KAN-5000\.$/)
})

test('a command in a problem is shown as code, and a lone backtick stays', async ({ page }) => {
  await page.route('**/call/kanban::config::info', async (route) => {
    const problems = ['Run `kanban notify` for the target a`b.']
    await route.fulfill({ json: { ...(await (await route.fetch()).json()), problems } })
  })
  await page.goto('/')
  await expect(page.getByRole('alert')).toHaveText('Run kanban notify for the target a`b.')
  await expect(page.getByRole('alert').locator('code')).toHaveText('kanban notify')
  await page.unrouteAll({ behavior: 'ignoreErrors' })
})
