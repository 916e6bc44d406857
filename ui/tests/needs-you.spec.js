import {
  beforeNextCall,
  button,
  expect,
  openTicket,
  region,
  TOUR,
  test,
  viewTab,
} from './support/fixtures.js'
import { addCanceledColumn, seedStuck } from './support/plans.js'

test('stuck work is listed once, and each remedy frees what waits', async ({ page, kanban }) => {
  await seedStuck(kanban)
  await page.goto('/#/?view=inbox')
  const rows = region(page, 'Stuck').getByRole('listitem')
  await expect(rows.first()).toContainText('1 ticket waits on it. It is still a draft.')
  await expect(viewTab(page, 'Needs you')).toHaveText('Needs you 5')
  for (const [at, name] of [
    'Move to To do: KAN-1',
    'Unpause: KAN-2',
    'Hand to agents: KAN-4',
    'Try again: KAN-5',
  ].entries()) {
    await button(page, name).click()
    await expect(rows).toHaveCount(4 - at)
  }
  await button(page, 'Go on without it: KAN-3').click()
  await expect(page.getByRole('dialog')).toContainText('no longer blocks KAN-8.')
  await button(page, 'Remove the blocker').click()
  await expect(region(page, 'Stuck')).toBeHidden()
  const { tickets } = await kanban.call('ticket::list', { ready: true, sort: 'key' })
  expect(tickets.map(({ key }) => key)).toEqual(['KAN-1', 'KAN-2', 'KAN-4', 'KAN-5', 'KAN-8'])
})

test('proposals are approved, kept or declined, unless they have moved on', async ({ page, kanban }) => {
  await addCanceledColumn(kanban)
  await kanban.create({ title: 'Origin', status: 'todo' })
  await page.goto('/#/?view=inbox')
  await expect(page.getByText('Nothing needs you')).toBeVisible()
  await kanban.create({ title: 'Tax bug', discovered_from: 'KAN-1' }, 'Idea', 'Whim', 'Taken')
  const rows = region(page, 'Proposals').getByRole('listitem')
  await expect(rows).toHaveCount(4)
  await expect(rows.first()).toContainText('found in KAN-1')
  for (const [at, name] of ['Approve KAN-2', 'Keep KAN-3', 'Decline KAN-4'].entries()) {
    await button(page, name).dblclick()
    await expect(rows).toHaveCount(3 - at)
  }
  await beforeNextCall(page, 'ticket::reject', () =>
    kanban.call('ticket::move', { id: 'KAN-5', status: 'in_progress', actor: 'ada' }),
  )
  await button(page, 'Decline KAN-5').click()
  await expect(page.getByRole('alert')).toContainText('KAN-5 was not declined. ada moved it just now')
  const { tickets } = await kanban.call('ticket::list', { sort: 'key' })
  expect(tickets.map(({ status }) => status)).toEqual(['todo', 'todo', 'backlog', 'canceled', 'in_progress'])
})

test('review rows show results and refs, and overdue work is listed until it is done', async ({
  page,
  kanban,
}) => {
  await kanban.create({ title: 'Basket', status: 'todo' }, { title: 'Late', status: 'todo' })
  const refs = ['basket-api', 'https://example.com/pull/1', 'javascript:alert(1)']
  await kanban.call('ticket::move', { id: 'KAN-1', status: 'in_review', result: 'Takes **sku**.', refs })
  await page.goto('/#/?view=inbox')
  const review = region(page, 'In review')
  await expect(review).toContainText('Takes sku.')
  await expect(review.getByRole('list', { name: 'Refs' }).getByRole('listitem')).toHaveText(refs)
  await expect(review.getByRole('list', { name: 'Refs' }).getByRole('link')).toHaveText([refs[1]])
  await kanban.call('ticket::update', { id: 'KAN-2', due: '2020-01-02' })
  await expect(region(page, 'Overdue')).toContainText('Late')
  await kanban.call('ticket::move', { id: 'KAN-2', status: 'done' })
  await expect(region(page, 'Overdue')).toBeHidden()
})

const createMany = (kanban, count, fields) =>
  kanban.call('batch', {
    actor: 'planner',
    calls: Array.from({ length: count }, (_, at) => ({
      function: 'ticket::create',
      args: { title: `Part ${at}`, ...fields },
    })),
  })

const readyKeys = async (kanban) =>
  (await kanban.call('ticket::list', { ready: true, sort: 'key' })).tickets.map(({ key }) => key)

test('an assigned blocker stays listed, with why nothing is ready, until agents can take it', async ({
  page,
  kanban,
}) => {
  await addCanceledColumn(kanban)
  await kanban.create(
    { title: 'Draft', assignee: 'gone', actor: 'user' },
    { title: 'Dropped', assignee: 'gone', status: 'todo' },
    { title: 'Follows', status: 'todo', blocked_by: ['KAN-1', 'KAN-2'] },
    { title: 'Begun', assignee: 'gone', status: 'in_progress' },
  )
  await kanban.call('ticket::move', { id: 'KAN-2', status: 'canceled' })
  await page.goto('/#/?view=inbox')
  const why = region(page, 'Nothing in To do is ready')
  await expect(why.getByRole('listitem')).toHaveText(['Blocked by other tickets: KAN-3'])
  await button(page, 'Move to To do: KAN-1').click()
  await expect(button(page, 'Unassign: KAN-1')).toBeVisible()
  await button(page, 'Reopen: KAN-2').click()
  await expect(why).toContainText('nobody else takes it: KAN-1, KAN-2')
  for (const key of ['KAN-1', 'KAN-2', 'KAN-4']) {
    await button(page, `Unassign: ${key}`).dblclick()
    await expect(button(page, `Unassign: ${key}`)).toBeHidden()
  }
  await expect(page.getByText('Nothing needs you')).toBeVisible()
  await expect(why).toBeHidden()
  expect(await readyKeys(kanban)).toEqual(['KAN-1', 'KAN-2', 'KAN-4'])
})

test('Reopen returns a draft to its column, and begun work to the ready one', async ({ page, kanban }) => {
  await addCanceledColumn(kanban)
  await kanban.create(
    'Draft',
    'Other draft',
    { title: 'Begun', status: 'in_progress' },
    { title: 'Born so', status: 'canceled' },
  )
  await kanban.create({ title: 'Follows', status: 'todo', blocked_by: ['KAN-2', 'KAN-3', 'KAN-4'] })
  for (const id of ['KAN-1', 'KAN-2', 'KAN-3']) await kanban.call('ticket::move', { id, status: 'canceled' })
  await page.goto('/#/?view=inbox')
  for (const key of ['KAN-2', 'KAN-3', 'KAN-4']) {
    await button(page, `Reopen: ${key}`).click()
    await expect(button(page, `Reopen: ${key}`)).toBeHidden()
  }
  await button(await openTicket(page, 'KAN-1'), 'Reopen').click()
  await expect.poll(() => kanban.keysIn('backlog')).toEqual(['KAN-2', 'KAN-4', 'KAN-1'])
  expect(await readyKeys(kanban)).toEqual(['KAN-3'])
})

test('it loads on a board with no ready and no active column', async ({ page, kanban }) => {
  await kanban.configure({ columns: ['backlog', 'done'] })
  await kanban.create('Idea')
  await kanban.call('decision::ask', { ticket_id: 'KAN-1', author: 'ada', question: 'Which way?' })
  await page.goto('/#/?view=inbox')
  await expect(region(page, 'Decisions')).toContainText('Which way?')
  await expect(page.getByRole('alert')).toHaveCount(0)
})

test('counts go past what is listed, and a ticket counts once', TOUR, async ({ page, kanban }) => {
  await createMany(kanban, 100, { status: 'todo', assignee: 'gone' })
  await kanban.create(
    { title: 'One more', status: 'todo', assignee: 'gone' },
    { title: 'Thrice', status: 'in_review', due: '2020-01-02' },
  )
  await kanban.call('decision::ask', { ticket_id: 'KAN-102', author: 'ada', question: 'Which way?' })
  await page.goto('/#/?view=inbox')
  await expect(viewTab(page, 'Needs you')).toHaveText('Needs you 102')
  const stuck = region(page, 'Stuck')
  await expect(stuck.locator('.kb-count')).toHaveText('101')
  await expect(region(page, 'Overdue')).toBeHidden()
  await stuck.getByText('Show more').click()
  await expect(stuck.locator('.kb-line')).toHaveCount(101)
})

test('the failure of an action is in sight, however long its list', async ({ page, kanban }) => {
  await createMany(kanban, 30, { status: 'in_review' })
  await page.setViewportSize({ width: 360, height: 700 })
  await page.goto('/#/?view=inbox')
  await beforeNextCall(page, 'ticket::accept', () =>
    kanban.call('ticket::move', { id: 'KAN-15', status: 'todo', actor: 'ada' }),
  )
  await button(page, 'Accept KAN-15').click()
  await expect(page.getByRole('alert')).toContainText('KAN-15 was not accepted')
  await expect(page.getByRole('alert')).toBeInViewport({ ratio: 1 })
})
