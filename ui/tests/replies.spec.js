// Replies that are slow, or that never come.
import {
  test as base,
  button,
  cardButton,
  expect,
  expectLane,
  field,
  openTicket,
  region,
  TOUR,
  viewTab,
} from './support/fixtures.js'
import { stall } from './support/team.js'

const test = base.extend({
  baseURL: ({ relay }, use) => use(relay.url),
})

test.beforeEach(({ kanban }) => kanban.create({ title: 'One', description: 'First' }))

const bodies = async (kanban) => (await kanban.get('KAN-1')).comments.map(({ body }) => body)
const titles = async (kanban) => (await kanban.call('ticket::list')).tickets.map(({ title }) => title)

test('a comment whose reply is lost once is posted once, with no complaint', async ({
  page,
  kanban,
  relay,
}) => {
  const pane = await openTicket(page, 'KAN-1')
  relay.drop('comment::create', 1)
  await field(pane, 'Comment').fill('Only once')
  await button(pane, 'Send').click()
  await expect(field(pane, 'Comment')).toHaveValue('')
  await expect(pane.getByRole('alert')).toHaveCount(0)
  expect(await bodies(kanban)).toEqual(['Only once'])
})

test(
  'a comment that is edited after its replies were lost is not posted twice',
  TOUR,
  async ({ page, kanban, relay }) => {
    page.on('dialog', (dialog) => dialog.accept())
    const pane = await openTicket(page, 'KAN-1')
    relay.drop('comment::create')
    await field(pane, 'Comment').fill('Ship it.')
    await button(pane, 'Send').click()
    await expect(pane.getByRole('alert')).toContainText('may or may not have been saved')
    relay.mend()
    await page.reload()
    await field(pane, 'Comment').fill('Ship it. But not today.')
    await button(pane, 'Send').click()
    await expect(pane.getByRole('note')).toContainText('posted as you first sent it')
    await expect(field(pane, 'Comment')).toHaveValue('But not today.')
    expect(await bodies(kanban)).toEqual(['Ship it.'])
    await button(pane, 'Send').click()
    await expect.poll(() => bodies(kanban)).toEqual(['Ship it.', 'But not today.'])
  },
)

test('what is typed during a slow send or save stays', async ({ page, kanban, relay }) => {
  const pane = await openTicket(page, 'KAN-1')
  const typeWhileHeld = async (name, words) => {
    const release = relay.hold(name)
    await page.keyboard.press('ControlOrMeta+Enter')
    await page.keyboard.type(words)
    release()
  }
  await field(pane, 'Comment').fill('Sent.')
  await typeWhileHeld('comment::create', ' Not yet')
  await expect(field(pane, 'Comment')).toHaveValue('Not yet')
  expect(await bodies(kanban)).toEqual(['Sent.'])

  await button(pane, 'Edit description').click()
  await page.keyboard.type(', second')
  await typeWhileHeld('ticket::update', ', third')
  await expect(pane.locator('[aria-busy="true"]')).toHaveCount(0)
  await expect(field(pane, 'Description')).toHaveValue('First, second, third')
  await expect(pane.getByRole('alert')).toHaveCount(0)
  await button(pane, 'Save').click()
  await expect.poll(async () => (await kanban.get('KAN-1')).description).toBe('First, second, third')
})

test('a description that is edited after a lost reply does not conflict with itself', async ({
  page,
  kanban,
  relay,
}) => {
  const pane = await openTicket(page, 'KAN-1')
  relay.drop('ticket::update')
  await button(pane, 'Edit description').click()
  await field(pane, 'Description').fill('Second')
  await button(pane, 'Save').click()
  await expect(pane.getByRole('alert')).toContainText('may or may not')
  relay.mend()
  await field(pane, 'Description').fill('Third')
  await expect(pane.getByRole('alert')).toHaveCount(0)
  await button(pane, 'Save').click()
  await expect.poll(async () => (await kanban.get('KAN-1')).description).toBe('Third')
})

test('a new ticket that is edited after a lost reply is made once, and takes the edit', async ({
  page,
  kanban,
  relay,
}) => {
  await page.goto('/')
  relay.drop('ticket::create')
  await button(page, 'New ticket').click()
  await field(page, 'Title').fill('Tow')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('alert')).toContainText('may or may not')
  relay.mend()
  await kanban.call('ticket::claim', { id: 'KAN-2', actor: 'ada' })
  await field(page, 'Title').fill('Two')
  await page.keyboard.press('Enter')
  await button(page, 'Update KAN-2').click()
  await expect(page.getByRole('dialog')).toBeHidden()
  expect(await titles(kanban)).toEqual(['One', 'Two'])
  expect((await kanban.get('KAN-2')).claim.actor).toBe('ada')
})

test(
  'labels and conditions that are typed faster than they save all arrive',
  TOUR,
  async ({ page, kanban, relay }) => {
    const pane = await openTicket(page, 'KAN-1')
    for (const name of ['Add a label', 'Add a condition']) {
      const release = relay.hold('ticket::update')
      await field(pane, name).pressSequentially('a\nab\nb\nc\nd\ne\n')
      release()
    }
    const items = ['a', 'ab', 'b', 'c', 'd', 'e']
    await expect
      .poll(() => kanban.get('KAN-1'))
      .toMatchObject({ labels: items, acceptance: items.map((text) => ({ text })) })
  },
)

test('a child whose replies were lost is added once', async ({ page, kanban, relay }) => {
  const pane = await openTicket(page, 'KAN-1')
  relay.drop('ticket::create')
  await field(pane, 'Add a child').pressSequentially('Part\n')
  await expect(pane.getByRole('alert')).toContainText('may or may not')
  relay.mend()
  await button(pane, 'Try again').click()
  await expect(pane.locator('.kb-entered')).toHaveCount(0)
  expect(await titles(kanban)).toEqual(['One', 'Part'])
})

test('a move that went through is never called refused', async ({ page, kanban, relay }) => {
  await page.goto('/')
  relay.drop('ticket::move')
  await cardButton(page, 'KAN-1').press('Shift+ArrowRight')
  await expect(page.getByRole('status').filter({ hasText: 'KAN-1 moved to To do' })).toBeAttached()
  await expect(page.getByRole('alert')).toHaveCount(0)

  relay.drop('')
  await cardButton(page, 'KAN-1').press('Shift+ArrowRight')
  await expect(page.getByText('KAN-1 may or may not have been moved')).toBeVisible()
  relay.mend()
  await expect(page.getByRole('alert')).toHaveCount(0)
  await expectLane(page, 'In progress', ['KAN-1'])
  expect(await kanban.keysIn('in_progress')).toEqual(['KAN-1'])
})

test('an answer and a release whose replies were lost count as done', async ({ page, kanban, relay }) => {
  await kanban.create({ title: 'Two', status: 'todo' })
  await stall(kanban, 'KAN-2', 'ada')
  await kanban.call('decision::ask', { ticket_id: 'KAN-1', question: 'Why?', author: 'ada' })
  await page.goto('/')
  await viewTab(page, 'Needs you').click()
  relay.drop('decision::answer')
  relay.drop('ticket::unclaim')
  await button(page, 'Release KAN-2').click()
  await expect(region(page, 'Stalled')).toBeHidden()
  // Writes go in order, so the release is settled when this one is.
  await field(page, 'Your answer').pressSequentially('Because\n')
  await expect(page.getByRole('heading', { name: 'Nothing needs you' })).toBeVisible()
  await expect.poll(() => page.evaluate(() => localStorage.getItem('kanban:draft:answers'))).toBeNull()
  await expect(page.getByRole('alert')).toHaveCount(0)
})

test('work whose sending back gets no reply is sent back once', async ({ page, kanban, relay }) => {
  await kanban.call('ticket::move', { id: 'KAN-1', status: 'in_review' })
  const pane = await openTicket(page, 'KAN-1')
  relay.drop('ticket::reject')
  await button(pane, 'Send back KAN-1').click()
  await field(page, 'Reason').fill('Not yet.')
  await button(page.getByRole('dialog'), 'Send back').click()
  await expect(page.getByRole('dialog')).toBeHidden()
  expect(await bodies(kanban)).toEqual(['**Sent back:** Not yet.'])
  expect(await kanban.keysIn('todo')).toEqual(['KAN-1'])
})
