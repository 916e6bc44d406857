import {
  button,
  expect,
  field,
  recordCalls,
  select,
  TOUR,
  test,
  ticketPane,
  viewTab,
} from './support/fixtures.js'

const LIST = '/#/?view=list&sort=key'
const grid = (page) => page.getByRole('grid', { name: 'Tickets' })
const box = (page, key) => page.getByRole('checkbox', { name: `Select ${key}`, exact: true })
const keysOf = (rows) => rows.locator('td[data-column="key"]')
const numbered = (numbers) => numbers.map((number) => `KAN-${number}`)
const expectRows = (page, ...numbers) => expect(keysOf(grid(page))).toHaveText(numbered(numbers))
const expectSelected = (page, ...numbers) =>
  expect(keysOf(grid(page).getByRole('row', { selected: true }))).toHaveText(numbered(numbers))

async function fieldsOf(kanban) {
  const { columns } = await kanban.call('board::get')
  return columns
    .flatMap(({ tickets }) => tickets)
    .map(({ key, status, priority, assignee, labels, parent_key }) => ({
      key,
      status,
      priority,
      assignee,
      labels,
      parent_key,
    }))
}

async function edit(page, ...keys) {
  for (const key of keys) await box(page, key).click()
  await button(page, 'Edit…').click()
  return page.getByRole('dialog')
}

test.beforeEach(({ kanban }) =>
  kanban.create(
    { title: 'Epic' },
    { title: 'Delta', priority: 'urgent', labels: ['old', 'api'], assignee: 'ada' },
    { title: 'Charlie', parent_id: 'KAN-1', priority: 'medium' },
    { title: 'Bravo', priority: 'high' },
    { title: 'Alpha', parent_id: 'KAN-1', status: 'done' },
  ),
)

test('the list sorts, groups and filters, keeps that in the address, and follows changes', async ({
  page,
  kanban,
}) => {
  await page.goto('/#/?view=list')
  await expectRows(page, 5, 4, 3, 2, 1)
  await button(grid(page), 'Priority').click()
  await expectRows(page, 2, 4, 3, 5, 1)
  await button(grid(page), 'Title').click()
  await page.getByRole('checkbox', { name: 'Group by parent' }).click()
  await page.reload()
  await expectRows(page, 1, 5, 3, 4, 2)
  await expect(grid(page).locator('[data-column="group"]')).toHaveText(['KAN-1 Epic 3', 'No parent 2'])
  await box(page, 'the group KAN-1 Epic').click()
  await select(page, 'Filter by status').selectOption('Open')
  await select(page, 'Filter by status').selectOption('Any status')
  await expectSelected(page, 1, 3)

  await select(page, 'Filter by priority').selectOption('high')
  await expectRows(page, 4)
  await kanban.call('ticket::update', { id: 'KAN-2', priority: 'high' })
  await expectRows(page, 4, 2)
  await kanban.call('ticket::update', { id: 'KAN-4', priority: 'low' })
  await expectRows(page, 2)
  await kanban.call('ticket::delete', { id: 'KAN-2' })
  await expect(page.getByRole('heading', { name: 'No ticket matches' })).toBeVisible()
})

test('matches are counted only where they are shown, and the toolbar keeps to one row beside a ticket', async ({
  page,
}) => {
  await page.goto('/#/ticket/KAN-1?view=list')
  const topOf = async (locator) => (await locator.boundingBox()).y
  await expectRows(page, 5, 4, 3, 2, 1)
  expect(await topOf(button(page, 'Mine'))).toBe(await topOf(viewTab(page, 'Board')))
  await button(page, 'Mine').click()
  await expect(page.getByText('0 matching tickets · KAN')).toBeVisible()
  await viewTab(page, 'Needs you').click()
  await expect(page.getByText('matching ticket')).toBeHidden()
})

test('rows are selected by mouse and by keys', async ({ page }) => {
  await page.goto(LIST)
  await box(page, 'KAN-2').click()
  await box(page, 'KAN-4').click({ modifiers: ['Shift'] })
  await expectSelected(page, 2, 3, 4)
  await page.keyboard.press('Shift+ArrowUp')
  await expectSelected(page, 2, 3)
  for (const key of ['End', 'Space']) await page.keyboard.press(key)
  await expectSelected(page, 2, 3, 5)
  await page.keyboard.press('ControlOrMeta+a')
  await expectSelected(page, 1, 2, 3, 4, 5)
  await page.keyboard.press('Escape')
  await expectSelected(page)
  await page.keyboard.press('Enter')
  await expect(ticketPane(page).getByRole('heading', { name: 'Alpha' })).toBeVisible()
})

test('five fields change in one commit, and Undo puts all back, in their places too', async ({
  page,
  kanban,
}) => {
  const before = await fieldsOf(kanban)
  await page.goto(LIST)
  const calls = recordCalls(page)
  const dialog = await edit(page, 'KAN-2', 'KAN-3')
  await select(dialog, 'Status').selectOption('todo')
  await select(dialog, 'Priority').selectOption('low')
  await select(dialog, 'Assignee').selectOption('You')
  await select(dialog, 'Set a parent').fill('KAN-4')
  await page.keyboard.press('Enter')
  await expect(dialog).toContainText('KAN-4 Bravo')
  await field(dialog, 'Add labels').fill('new, API')
  await dialog.getByRole('checkbox', { name: 'Remove the label old' }).check()
  await button(dialog, 'Apply').dblclick()
  await expect(page.getByText('Changed 2 tickets.')).toBeVisible()
  const common = { status: 'todo', priority: 'low', assignee: 'user', parent_key: 'KAN-4' }
  expect((await fieldsOf(kanban)).filter(({ status }) => status === 'todo')).toEqual([
    { key: 'KAN-2', labels: ['api', 'new'], ...common },
    { key: 'KAN-3', labels: ['new', 'API'], ...common },
  ])
  await button(page, 'Undo').dblclick()
  await expect(button(page, 'Undo')).toBeHidden()
  expect(await fieldsOf(kanban)).toEqual(before)
  expect(calls.filter(({ name }) => name === 'batch' || name === 'board::undo')).toHaveLength(2)
})

test('neither an edit nor its Undo overwrites what someone changed meanwhile', async ({ page, kanban }) => {
  await page.goto(LIST)
  const dialog = await edit(page, 'KAN-2', 'KAN-4')
  await select(dialog, 'Priority').selectOption('low')
  await kanban.call('ticket::update', { id: 'KAN-4', priority: 'medium', actor: 'ada' })
  await expect(grid(page).getByRole('row', { name: 'Bravo' })).toContainText('Medium')
  await button(dialog, 'Apply').click()
  await expect(dialog.getByRole('alert')).toContainText(
    /Nothing was changed, because of KAN-4\. ada changed it/i,
  )
  expect((await kanban.get('KAN-2')).priority).toBe('urgent')

  await button(dialog, 'Apply').click()
  await expect(dialog).toBeHidden()
  await kanban.call('ticket::update', { id: 'KAN-2', priority: 'high', actor: 'ada' })
  await button(page, 'Undo').click()
  await expect(page.getByRole('alert')).toContainText('KAN-2 (priority was changed by ada)')
  await expect(grid(page).getByRole('row', { name: 'Bravo' })).toContainText('Medium')
  await expect.poll(async () => (await kanban.get('KAN-4')).priority).toBe('medium')
  expect((await kanban.get('KAN-2')).priority).toBe('high')
})

test('an edit whose reply is lost can be tried again, and then undone', async ({ page, kanban, relay }) => {
  const before = await fieldsOf(kanban)
  await page.goto(relay.url + LIST)
  const dialog = await edit(page, 'KAN-2', 'KAN-4')
  await select(dialog, 'Status').selectOption('in_progress')
  relay.drop('batch')
  await button(dialog, 'Apply').click()
  await expect(dialog.getByRole('alert')).toContainText('No reply came')
  relay.mend()
  await button(dialog, 'Apply').click()
  await button(page, 'Undo').click()
  await expect.poll(() => fieldsOf(kanban)).toEqual(before)
})

test('the dialog warns before it ends a claim, and Undo returns the ticket to its assignee', async ({
  page,
  kanban,
}) => {
  await kanban.call('ticket::move', { id: 'KAN-4', status: 'todo' })
  await kanban.call('ticket::claim', { id: 'KAN-4', actor: 'bob' })
  const before = await fieldsOf(kanban)
  await page.goto(LIST)
  const dialog = await edit(page, 'KAN-1', 'KAN-3', 'KAN-4')
  await select(dialog, 'Status').selectOption('done')
  await select(dialog, 'Assignee').selectOption('Unassigned')
  await expect(dialog).toContainText('This ends 1 claim')
  await button(dialog, 'Apply').click()
  await button(page, 'Undo').click()
  await expect.poll(() => fieldsOf(kanban)).toEqual(before)
})

test('the selection and the place in the list are kept over a look at a ticket', async ({ page, kanban }) => {
  const calls = Array.from({ length: 95 }, (_, at) => ({
    function: 'ticket::create',
    args: { title: `Filler ${at}` },
  }))
  await kanban.call('batch', { calls })
  await page.setViewportSize({ width: 375, height: 700 })
  await page.goto(LIST)
  for (const key of ['End', 'ArrowUp', 'Space', 'Enter']) await grid(page).press(key)
  await expect(ticketPane(page).getByRole('heading', { name: 'KAN-99' })).toBeVisible()
  await page.goBack()
  await expectSelected(page, 99)
  await expect(box(page, 'KAN-99')).toBeInViewport()
})

test('the first page is in the order that the whole list has', TOUR, async ({ page, kanban }) => {
  const priorities = ['low', 'urgent', 'medium']
  const filler = (_, at) => ({
    function: 'ticket::create',
    args: { title: `Filler ${at}`, priority: priorities[at % 3], status: at % 2 ? 'todo' : 'done' },
  })
  await kanban.call('batch', { calls: Array.from({ length: 240 }, filler) })
  const keys = keysOf(grid(page))
  for (const order of [
    'sort=priority',
    'sort=-priority&status=any+open',
    'sort=-updated',
    'query=filler&status=todo',
  ]) {
    await page.goto('about:blank')
    await page.goto(`/#/?view=list&${order}`)
    await expect(keys.nth(20)).toBeAttached()
    const [first, count] = [await keys.allTextContents(), await grid(page).getAttribute('aria-rowcount')]
    // Groups take every row, and the list keeps them.
    await page.getByRole('checkbox', { name: 'Group by parent' }).click()
    await expect(box(page, 'the group No parent').or(box(page, 'the group KAN-1 Epic')).first()).toBeVisible()
    await page.getByRole('checkbox', { name: 'Group by parent' }).click()
    await expect(grid(page)).toHaveAttribute('aria-rowcount', count)
    await expect(keys).toHaveText(first)
  }
})
