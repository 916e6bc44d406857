import {
  boardPane,
  button,
  card,
  cardButton,
  expect,
  expectLane,
  field,
  region,
  test,
} from './support/fixtures.js'
import { addCanceledColumn, BOARD_FILE, readBoardFile } from './support/plans.js'

test('a lane counts all its tickets against its limit, whatever the filters', async ({ page, kanban }) => {
  await addCanceledColumn(kanban, { in_progress: 2 })
  await kanban.create(
    { title: 'Red', status: 'in_progress' },
    { title: 'Blue', status: 'todo' },
    { title: 'Green', status: 'todo' },
  )
  await page.goto('/#/?query=red')
  const head = region(page, 'In progress').locator('.kb-lane-head')
  await expect(head).toHaveText('In progress1 / 2')
  await kanban.call('ticket::claim', { id: 'KAN-2', actor: 'ada' })
  await expect(head).toHaveText('In progress1 of2 / 2')
  await button(page, 'Clear').click()
  await cardButton(page, 'KAN-3').press('Shift+ArrowRight')
  await expect(head.getByRole('img', { name: '3 of at most 2, so agents can add no more' })).toHaveText(
    '3 / 2',
  )
  await expect.poll(() => kanban.keysIn('in_progress')).toHaveLength(3)
})

test('the done lane shows 14 days, and older work on request or in a search', async ({ page, kanban }) => {
  await kanban.create({ title: 'Ancient', status: 'done' })
  await kanban.stop('SIGTERM')
  kanban.write(BOARD_FILE, readBoardFile(kanban).replace(/"\d{4}(-\d\d-\d\dT)/g, '"2020$1'))
  await kanban.start()
  await page.goto('/')
  await expect(button(page, 'Show 1 older')).toBeVisible()
  await kanban.create({ title: 'Fresh', status: 'done' })
  await expectLane(page, 'Done', ['KAN-2'])
  await expect(boardPane(page)).toContainText('2 tickets')

  await button(page, 'Show 1 older').dblclick()
  await expectLane(page, 'Done', ['KAN-1', 'KAN-2'])
  await button(page, 'Show the last 14 days only').click()
  await expectLane(page, 'Done', ['KAN-2'])
  await page.getByRole('searchbox').fill('ancient')
  await expectLane(page, 'Done', ['KAN-1'])
})

test('cards show holds, dates and setbacks as they change', async ({ page, kanban }) => {
  await kanban.create(
    { title: 'Epic', status: 'backlog', actor: 'user' },
    { title: 'Part', status: 'todo', parent_id: 'KAN-1', due: '2020-03-04' },
    { title: 'Redo', status: 'in_review', due: '2099-03-04' },
  )
  await page.goto('/')
  await expect(card(page, 'KAN-2')).toContainText('Overdue: Mar 4, 2020')
  await expect(card(page, 'KAN-3')).toContainText('Due Mar 4, 2099')
  await kanban.call('ticket::update', { id: 'KAN-1', paused: true })
  await expect(card(page, 'KAN-1')).toContainText('Paused')
  await expect(card(page, 'KAN-2')).toContainText('On hold')
  await kanban.call('ticket::update', { id: 'KAN-3', status: 'todo', not_before: '1h' })
  await expect(card(page, 'KAN-3')).toContainText('Not before')
  await expect(card(page, 'KAN-3')).toContainText('Sent back ×1')
  await kanban.call('ticket::update', { id: 'KAN-3', not_before: '1s' })
  await expect(card(page, 'KAN-3')).not.toContainText('Not before')
})

test('a parent moved to the canceled lane offers to take its children along', async ({ page, kanban }) => {
  await addCanceledColumn(kanban)
  await kanban.create(
    'Epic',
    { title: 'Open', parent_id: 'KAN-1' },
    { title: 'Shipped', parent_id: 'KAN-1', status: 'done' },
  )
  await page.goto('/')
  await cardButton(page, 'KAN-1').press('m')
  await button(page.getByRole('dialog'), 'Canceled').click()
  await expect(card(page, 'KAN-1').getByText('Epic')).toHaveCSS('text-decoration-line', 'line-through')
  await button(page, 'Cancel 1 open child').click()
  await expect.poll(() => kanban.keysIn('canceled')).toEqual(['KAN-1', 'KAN-2'])
})

test('the form sets limits, the canceled column, acceptance and guidance, and drops nothing', async ({
  page,
  kanban,
}) => {
  const columns = [
    { id: 'todo', label: 'To do', colour: 'red' },
    { id: 'done', label: 'Done', wip_limit: 9 },
    { id: 'cancelled', label: 'Dropped' },
  ]
  kanban.write(
    'kanban.yaml',
    JSON.stringify({ columns, guidance: ['Test it', 'Say why'], from_the_future: { a: 1 } }),
  )
  await expect.poll(async () => (await kanban.call('config::info')).guidance).toContain('Test it')
  const stored = async () => (await kanban.call('configuration::get', { id: 'kanban', raw: true })).value
  await page.goto('/')
  await button(page, 'Settings').click()
  const form = page.getByRole('dialog')
  await expect(field(form, 'Guidance')).toHaveValue('- Test it\n- Say why')
  await expect(form.getByLabel('Canceled column')).toContainText('Default (Dropped)')
  await field(form, 'Limit of column 1').fill('0')
  await form.getByLabel('Canceled column').selectOption('done')
  await expect(form).toContainText('A limit is a whole number above 0')
  await expect(form).toContainText('This is already the Done column.')
  await expect(button(form, 'Save')).toBeDisabled()
  await form.getByLabel('Canceled column').selectOption('')
  await field(form, 'Limit of column 1').fill('4')
  await field(form, 'Limit of column 2').fill('')
  await field(form, 'Id of column 3').fill('dropped')
  await form.getByLabel('Who may accept work').selectOption('user')
  await button(form, 'Save').click()
  await expect(form).toBeHidden()
  const value = await stored()
  expect(value).toMatchObject({
    canceled_status: 'dropped',
    accept_by: 'user',
    guidance: ['Test it', 'Say why'],
    from_the_future: { a: 1 },
  })
  expect(value.columns.slice(0, 2)).toEqual([
    { ...columns[0], wip_limit: 4 },
    { id: 'done', label: 'Done' },
  ])

  await button(page, 'Settings').click()
  await field(form, 'Guidance').fill('Done means: deployed.\nAsk first.')
  await button(form, 'Save').click()
  await expect
    .poll(async () => (await kanban.call('config::info')).guidance)
    .toBe('Done means: deployed.\nAsk first.')
})
