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

const LIST = '/#/?view=list'
const grid = (page) => page.getByRole('grid')
const keyCell = (page, number) => grid(page).getByText(`KAN-${number}`, { exact: true })
const scrollToRow = (page, index) =>
  page.locator('.kb-grid-scroller').evaluate((element, index) => element.scrollTo(0, index * 40), index)

/** Counts the tickets in the replies that a page gets from now on. */
async function countRows(page) {
  let count = 0
  await page.route(/kanban::(board::get|ticket::list)$/, async (route) => {
    const response = await route.fetch()
    const { tickets, columns = [{ tickets }] } = await response.json()
    count += columns.flatMap((column) => column.tickets).length
    await route.fulfill({ response })
  })
  return () => count
}

test('the list paints from one page, and fetches more as it is scrolled', async ({ page, kanban }) => {
  const fetched = await countRows(page)
  await page.goto(LIST)
  await expect(keyCell(page, SIZE)).toBeInViewport()
  await expect(page.getByText('10,000 tickets')).toBeVisible()
  // The header's count comes with one row of each lane.
  expect(fetched()).toBe(100 + 1)
  await expect(grid(page)).toHaveAttribute('aria-rowcount', String(SIZE + 1))
  await page.getByRole('checkbox', { name: 'Select KAN-9999' }).click()

  await scrollToRow(page, 150)
  await expect(keyCell(page, SIZE - 155)).toBeInViewport()
  await kanban.call('ticket::update', { id: `KAN-${SIZE - 155}`, title: 'Renamed' })
  await kanban.create('Newest')
  await expect(grid(page).getByRole('link', { name: 'Renamed' })).toBeInViewport()
  await expect(page.getByText('1 of 10,001 selected')).toBeVisible()
  expect(fetched()).toBeLessThan(1500)
  await page.unrouteAll({ behavior: 'ignoreErrors' })
})

test(
  'keys wait their turn for the whole list, which then asks only for changes',
  TOUR,
  async ({ page, kanban }) => {
    await page.setViewportSize({ width: 375, height: 700 })
    await page.goto(LIST)
    await expect(keyCell(page, SIZE)).toBeVisible()
    let answer
    const pressed = new Promise((resolve) => {
      answer = resolve
    })
    await page.route('**/call/kanban::board::get', (route) => pressed.then(() => route.continue()))
    for (const key of ['End', 'ArrowUp', 'Space', 'Shift+ArrowUp', 'Enter']) await grid(page).press(key)
    answer()
    await expect(page.getByRole('heading', { name: 'KAN-3', exact: true })).toBeVisible({ timeout: 60_000 })
    await page.goBack()
    await expect(page.getByText('2 of 10,000 selected')).toBeVisible({ timeout: 60_000 })
    await expect(keyCell(page, 3)).toBeInViewport()
    expect(await grid(page).getByRole('row').count()).toBeLessThan(50)

    const calls = recordCalls(page)
    await kanban.call('ticket::update', { id: 'KAN-3', title: 'Renamed' })
    await expect(grid(page).getByRole('link', { name: 'Renamed' })).toBeInViewport()
    const unbounded = ({ name, payload }) => name === 'board::get' && !payload.updated_since && !payload.limit
    expect(calls.filter(unbounded)).toEqual([])
  },
)

test(
  'a selection counts rows that were not fetched, also over a reconnect',
  TOUR,
  async ({ page, kanban }) => {
    const slow = { timeout: 60_000 }
    await page.goto(`${LIST}&sort=updated`)
    for (const key of ['KAN-1', 'KAN-2', 'KAN-3'])
      await page.getByRole('checkbox', { name: `Select ${key}`, exact: true }).click()
    await kanban.stop('SIGTERM')
    await kanban.start()
    // One goes to the far end of the list, and one leaves it.
    await kanban.call('ticket::update', { id: 'KAN-1', title: 'Renamed' })
    await kanban.call('ticket::delete', { id: 'KAN-2' })
    await expect(page.getByText('2 of 9,999 selected')).toBeVisible(slow)

    await page.reload()
    await page.getByRole('checkbox', { name: 'Select all' }).click()
    await expect(page.getByText('9,999 of 9,999 selected')).toBeVisible(slow)
    await expect(button(page, 'Edit…')).toBeDisabled()
  },
)
