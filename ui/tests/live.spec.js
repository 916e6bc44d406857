import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { subscribe } from './support/chat.js'
import {
  button,
  card,
  cardButton,
  expect,
  expectLane,
  field,
  openTicket,
  recordCalls,
  region,
  TOUR,
  test,
} from './support/fixtures.js'

test.beforeEach(({ kanban }) => kanban.create('One', 'Two'))

test('two tabs stay in step', async ({ page, context }) => {
  const other = await context.newPage()
  const [pane, otherPane] = [await openTicket(page, 'KAN-1'), await openTicket(other, 'KAN-1')]
  await field(pane, 'Comment').fill('Hello there')
  await button(pane, 'Send').click()
  await expect(otherPane.getByText('Hello there')).toBeVisible()
  await cardButton(other, 'KAN-2').press('Shift+ArrowUp')
  await expectLane(page, 'Backlog', ['KAN-2', 'KAN-1'])
})

test(
  'eight tabs share one stream, which passes on when its tab closes',
  TOUR,
  async ({ context, kanban }) => {
    const tabs = []
    while (tabs.length < 8) {
      const tab = await context.newPage()
      await tab.goto('/')
      await expect(card(tab, 'KAN-1')).toBeVisible()
      tabs.push(tab)
    }
    expect((await kanban.call('config::info')).subscribers.change).toBe(1)
    await tabs.shift().close()
    await kanban.call('ticket::move', { id: 'KAN-1', status: 'done' })
    for (const tab of tabs) await expectLane(tab, 'Done', ['KAN-1'])
  },
)

test('an event fetches no more than the lanes that it changes', async ({ page, kanban }) => {
  await page.goto('/')
  await expect(card(page, 'KAN-1')).toBeVisible()

  const calls = recordCalls(page)
  await kanban.call('ticket::update', { id: 'KAN-1', title: 'Renamed' })
  await expect(card(page, 'KAN-1')).toContainText('Renamed')
  await kanban.call('ticket::move', { id: 'KAN-2', status: 'todo' })
  await expectLane(page, 'To do', ['KAN-2'])
  expect(calls.map(({ name }) => name)).not.toContain('board::get')
  const lanes = calls.filter(({ payload }) => 'offset' in payload).map(({ payload }) => payload.status)
  expect(new Set(lanes)).toEqual(new Set(['backlog', 'todo']))
})

test('events that come twice, or out of order, do no harm', async ({ page, kanban }) => {
  const config = { ticket: 'summary' }
  const events = []
  for (const [name, fields] of [
    ['ticket::update', { title: 'Interim' }],
    ['ticket::move', { status: 'done' }],
    ['ticket::delete', {}],
    ['ticket::restore', {}],
    ['ticket::update', { title: 'Final', status: 'backlog' }],
  ]) {
    const delivery = await subscribe(kanban, 'kanban:change', config)
    await kanban.call(name, { id: 'KAN-1', ...fields })
    events.push(await delivery())
  }
  const pane = await openTicket(page, 'KAN-1')
  await expectLane(page, 'Backlog', ['KAN-2', 'KAN-1'])
  const stream = `stream /events?${new URLSearchParams({ type: 'kanban:change', config: JSON.stringify(config) })}`
  const refetched = page.waitForResponse('**/call/kanban::ticket::get')
  // Tabs pass deliveries to each other on a channel named after the stream.
  await page.evaluate(
    ([name, replayed]) => {
      const channel = new BroadcastChannel(name)
      for (const event of replayed) channel.postMessage({ kind: 'event', data: JSON.stringify(event) })
    },
    [stream, [...events, ...events.toReversed()]],
  )
  await refetched
  await kanban.create({ title: 'Marker', status: 'todo' })
  await expectLane(page, 'To do', ['KAN-3'])
  await expectLane(page, 'Backlog', ['KAN-2', 'KAN-1'])
  await expectLane(page, 'Done', [])
  await expect(card(page, 'KAN-1')).toContainText('Final')
  await expect(pane.locator('.kb-event')).toHaveCount(6)
  await expect(page.getByText('3 tickets · KAN', { exact: true })).toBeVisible()
})

test('a lost connection is shown, and what was missed is fetched when it returns', async ({
  page,
  kanban,
}) => {
  const pane = await openTicket(page, 'KAN-1')
  await kanban.stop()
  await expect(pane.getByText('Connection lost')).toBeVisible()
  await expect(page.getByRole('img', { name: 'Offline' })).toBeVisible()
  await field(pane, 'Comment').fill('Written offline')
  await button(pane, 'Send').click()
  await expect(pane.getByText('There is no connection to the board.')).toBeVisible()

  const file = 'data/kanban/board.json'
  kanban.write(file, readFileSync(join(kanban.root, file), 'utf8').replace('"One"', '"Edited meanwhile"'))
  await kanban.start()
  await expect(card(page, 'KAN-1')).toContainText('Edited meanwhile')
  await expect(pane.getByRole('heading', { name: 'Edited meanwhile' })).toBeVisible()
  await expect(page.getByText('Connection lost')).toHaveCount(0)
  await button(pane, 'Send').click()
  await expect(pane.locator('.kb-thread')).toContainText('Written offline')
})

test('an edit of the board file shows up', async ({ page, kanban }) => {
  await page.goto('/')
  await expectLane(page, 'Backlog', ['KAN-1', 'KAN-2'])
  const file = 'data/kanban/board.json'
  kanban.write(
    file,
    readFileSync(join(kanban.root, file), 'utf8').replace(/"status": "backlog"/, '"status": "done"'),
  )
  await expectLane(page, 'Done', ['KAN-1'])
  await expectLane(page, 'Backlog', ['KAN-2'])
})

test('new settings redraw the board, and tickets of a removed column stay in view', async ({
  page,
  kanban,
}) => {
  await page.goto('/')
  await expectLane(page, 'Backlog', ['KAN-1', 'KAN-2'])
  await kanban.configure({ columns: [{ id: 'now', label: 'Now' }], default_status: 'now' })
  await expect(page.locator('.kb-lane h2')).toHaveText(['Now', 'backlog'])
  await expect(region(page, 'backlog')).toContainText('Not in the settings')
  await cardButton(page, 'KAN-1').press('Shift+ArrowLeft')
  await expect.poll(() => kanban.keysIn('now')).toEqual(['KAN-1'])
})

test('after a burst of writes of every kind, the lanes are the worker’s', TOUR, async ({ page, kanban }) => {
  await kanban.create('Three', 'Four', 'Five', 'Six')
  await page.goto('/')
  await expect(card(page, 'KAN-6')).toBeVisible()
  const statuses = ['backlog', 'todo', 'in_review', 'done']
  let seed = 7
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647
    return seed % limit
  }
  const writes = [
    (id) => kanban.call('ticket::move', { id, status: statuses[below(4)], index: below(3) }),
    (id) => kanban.call('ticket::update', { id, status: statuses[below(4)] }),
    (id) => kanban.call('ticket::update', { id, title: `Title ${below(1000)}` }),
    (id) => kanban.call('ticket::delete', { id }).then(() => kanban.call('ticket::restore', { id })),
  ]
  const writer = async (id) => {
    for (let turn = 0; turn < 25; turn++) await writes[below(writes.length)](id)
  }
  await Promise.all([1, 2, 3, 4, 5, 6].map((number) => writer(`KAN-${number}`)))
  for (const { label, tickets } of (await kanban.call('board::get')).columns) {
    await expect(region(page, label).getByRole('article')).toHaveText(
      tickets.map(
        (row) =>
          row.key + row.title + (row.sent_back && row.status !== 'done' ? `Sent back ×${row.sent_back}` : ''),
      ),
    )
  }
  await expect(page.getByText('6 tickets · KAN', { exact: true })).toBeVisible()
})
