import { randomUUID } from 'node:crypto'
import {
  button,
  card,
  cardButton,
  expect,
  expectLane,
  field,
  recordCalls,
  region,
  TOUR,
  test,
} from './support/fixtures.js'

const SIZE = 10_000

test.beforeEach(async ({ kanban }) => {
  const at = '2026-01-01T00:00:00.000Z'
  const tickets = Array.from({ length: SIZE }, (_, index) => {
    const [id, order] = [randomUUID(), index + 1]
    const title = `Ticket number ${order}${' and more words'.repeat(index % 4)}`
    return [
      id,
      {
        id,
        key: `KAN-${order}`,
        title,
        status: 'backlog',
        priority: 'low',
        order,
        created_at: at,
        updated_at: at,
      },
    ]
  })
  await kanban.stop()
  kanban.write(
    'data/kanban/board.json',
    JSON.stringify({ version: 1, next_number: SIZE + 1, tickets: Object.fromEntries(tickets) }),
  )
  await kanban.start()
})

test('only the tickets near the screen are fetched and drawn, wherever it is scrolled', async ({
  page,
  kanban,
}) => {
  const calls = recordCalls(page)
  await page.goto('/')
  await expect(page.getByText('10,000 tickets')).toBeVisible()
  const scroller = region(page, 'Backlog').locator('.kb-lane-scroller')
  await expect(async () => {
    await scroller.evaluate((element) => element.scrollTo(0, element.scrollHeight))
    await expect(card(page, 'KAN-10000')).toBeInViewport({ timeout: 500 })
  }).toPass()
  expect(await page.getByRole('article').count()).toBeLessThan(40)

  await cardButton(page, 'KAN-9999').press('Shift+ArrowDown')
  await expect
    .poll(async () => (await kanban.get('KAN-9999')).order)
    .toBeGreaterThan((await kanban.get('KAN-9998')).order + 1)
  await kanban.call('ticket::move', { id: 'KAN-5', status: 'todo' })
  await expectLane(page, 'To do', ['KAN-5'])
  await expect(region(page, 'Backlog')).toContainText('9,999')
  await expect(card(page, 'KAN-10000')).toBeInViewport()

  await page.getByRole('searchbox').fill('number 7777')
  await expectLane(page, 'Backlog', ['KAN-7777'])
  const reads = calls.filter(({ name }) => name === 'board::get' || name === 'ticket::list')
  expect(Math.max(...reads.map(({ payload }) => payload.limit))).toBeLessThan(150)
})

test('the arrow keys walk past the first fetch', TOUR, async ({ page }) => {
  await page.goto('/')
  await cardButton(page, 'KAN-1').focus()
  for (let number = 2; number <= 60; number++) {
    await page.keyboard.press('ArrowDown')
    await expect(cardButton(page, `KAN-${number}`)).toBeFocused()
  }
  await expect(card(page, 'KAN-60')).toBeInViewport()

  // The lane comes back where it was left.
  await page.keyboard.press('o')
  await button(page, 'Back to the board').click()
  await expect(card(page, 'KAN-58')).toBeInViewport()
})

test(
  'quick moves by keyboard keep to one card, along a long lane and into it',
  TOUR,
  async ({ page, kanban }) => {
    await page.goto('/')
    const calls = recordCalls(page)
    await cardButton(page, 'KAN-1').focus()
    for (let step = 0; step < 30; step++) await page.keyboard.press('Shift+ArrowDown')
    await expect.poll(async () => (await kanban.get('KAN-1')).order).toBe(31)
    await expect(cardButton(page, 'KAN-1')).toBeFocused()

    await page.keyboard.press('Shift+ArrowRight')
    await expectLane(page, 'To do', ['KAN-1'])
    await region(page, 'Backlog')
      .locator('.kb-lane-scroller')
      .evaluate((element) => element.scrollTo(0, element.scrollHeight / 2))
    await expect(region(page, 'Backlog').getByRole('article').first()).toContainText(/KAN-\d{4}/)
    await page.keyboard.press('Shift+ArrowLeft')
    await expect(cardButton(region(page, 'Backlog'), 'KAN-1')).toBeFocused()
    await page.keyboard.press('m')
    await button(page, 'To the bottom').click()
    await expect(card(page, 'KAN-10000')).toBeInViewport()
    await expect(cardButton(page, 'KAN-1')).toBeFocused()
    const moved = calls.filter(({ name }) => name === 'ticket::move').map(({ payload }) => payload.id)
    expect(new Set(moved).size).toBe(1)
  },
)

test('a new card is scrolled to', TOUR, async ({ page }) => {
  await page.goto('/')
  await button(page, 'New ticket').click()
  await field(page, 'Title').pressSequentially('Newest\n')
  await expect(card(page, 'KAN-10001')).toBeInViewport()
})

test(
  'the list draws only the rows in view, and after its first read asks only for changes',
  TOUR,
  async ({ page, kanban }) => {
    await page.goto('/#/?view=list')
    const grid = page.getByRole('grid')
    await expect(grid).toHaveAttribute('aria-rowcount', String(SIZE + 1), { timeout: 60_000 })
    await grid.press('End')
    await expect(grid.getByText('KAN-1', { exact: true })).toBeInViewport()
    expect(await grid.getByRole('row').count()).toBeLessThan(50)
    await grid.press('ControlOrMeta+a')
    await expect(button(page, 'Edit…')).toBeDisabled()

    const calls = recordCalls(page)
    await kanban.call('ticket::update', { id: 'KAN-1', title: 'Renamed' })
    await expect(grid.getByRole('link', { name: 'Renamed' })).toBeInViewport()
    const unbounded = ({ name, payload }) => name === 'board::get' && !payload.updated_since && !payload.limit
    expect(calls.filter(unbounded)).toEqual([])
  },
)
