import { join } from 'node:path'
import {
  button,
  cardButton,
  expect,
  expectLane,
  field,
  openTicket,
  region,
  TOUR,
  test,
} from './support/fixtures.js'
import { BOARD_FILE, readBoardFile } from './support/plans.js'
import { Server } from './support/server.js'

async function fileWith(kanban, text) {
  await expect.poll(() => readBoardFile(kanban)).toContain(text)
  return readBoardFile(kanban)
}

/** Puts back a file from before KAN-2 and a comment. Returns that file. */
async function loseWrites(page, kanban) {
  await kanban.create('Kept')
  const before = await fileWith(kanban, 'Kept')
  await kanban.create('Lost')
  await kanban.call('comment::create', { ticket_id: 'KAN-1', body: 'Gone too', author: 'ada' })
  await fileWith(kanban, 'Gone too')
  await page.goto('/')
  await expectLane(page, 'Backlog', ['KAN-1', 'KAN-2'])
  kanban.write(BOARD_FILE, before)
  await expect(page.getByRole('alert')).toHaveText(/lacks 1 ticket and 1 comment\./)
  await expectLane(page, 'Backlog', ['KAN-1'])
  return before
}

test('lost writes are counted, and Recover brings them back', async ({ page, kanban }) => {
  await loseWrites(page, kanban)
  await kanban.create('Later')
  await button(page, 'Recover').dblclick()
  await expect(page.getByRole('note')).toHaveText('Recovered 1 ticket and 1 comment.')
  await expect(page.locator('.kb-card')).toHaveCount(3)
  await expect(page.getByRole('alert')).toHaveCount(0)
})

test('Discard asks first, and discards no more than it named', TOUR, async ({ page, kanban }) => {
  const before = await loseWrites(page, kanban)
  const dialog = page.getByRole('dialog')
  await button(page, 'Discard').click()
  await button(dialog, 'Cancel').click()
  await button(page, 'Discard').click()
  await expect(dialog).toContainText('You lose 1 ticket and 1 comment.')

  await kanban.create('Lost as well')
  await fileWith(kanban, 'Lost as well')
  kanban.write(BOARD_FILE, before)
  await expect.poll(async () => (await kanban.call('config::info')).missing.tickets).toBe(2)
  await button(dialog, 'Discard for good').click()
  await expect(dialog).toContainText('You lose 2 tickets and 1 comment.')
  expect((await kanban.call('config::info')).missing.tickets).toBe(2)

  await button(dialog, 'Discard for good').click()
  await expect(page.getByRole('alert')).toHaveCount(0)
  expect((await kanban.call('config::info')).missing).toBeUndefined()
  await expectLane(page, 'Backlog', ['KAN-1'])
})

test('the timeline says what a merge decided', async ({ page, kanban }) => {
  await kanban.create('Shared')
  await kanban.stop('SIGTERM')
  const base = readBoardFile(kanban)
  kanban.write('base.json', base)
  for (const [side, priority, status] of [
    ['ours', 'high', 'todo'],
    ['theirs', 'urgent', 'in_review'],
  ]) {
    const clone = new Server()
    clone.write(BOARD_FILE, base)
    await clone.start()
    await clone.call('ticket::update', { id: 'KAN-1', priority, status, description: `Words of ${side}` })
    await clone.create(`New in ${side}`)
    await clone.stop('SIGTERM')
    kanban.write(side === 'ours' ? BOARD_FILE : 'theirs.json', readBoardFile(clone))
    await clone.remove()
  }
  kanban.run('merge', 'base.json', join(kanban.root, BOARD_FILE), 'theirs.json')
  await kanban.start()

  const activity = region(await openTicket(page, 'KAN-1'), 'Activity')
  const merge = activity.getByRole('listitem').filter({ hasText: 'merged two versions of the board' })
  await expect(merge).toContainText('kept the priority “urgent” over “high”')
  await expect(merge).toContainText('kept the status In review over To do')
  await merge.getByText('The description that lost').click()
  await expect(merge.getByText('Words of ours')).toBeVisible()
  await expect(await openTicket(page, 'KAN-3')).toContainText(
    'gave it the key KAN-3, since another ticket also had KAN-2',
  )
})

test('an open page follows its board from owner to owner', TOUR, async ({ page, kanban }) => {
  await kanban.create('First')
  const pane = await openTicket(page, 'KAN-1')
  await field(pane, 'Comment').fill('Typed before')
  try {
    await kanban.stop('SIGTERM')
    await expect(pane.getByRole('alert')).toContainText('Connection lost')
    kanban.run('call', 'ticket::create', 'title=By a background owner')
    await expect(cardButton(page, 'KAN-2')).toBeVisible()

    // On another port of its own, it takes over that of the background owner too.
    const { url } = kanban
    kanban.url = undefined
    await kanban.start()
    expect(kanban.url).not.toBe(url)
    await kanban.create('By serve')
    await expect(cardButton(page, 'KAN-3')).toBeVisible()
    await expect(page.getByRole('alert')).toHaveCount(0)
    await button(pane, 'Send').click()
    await expect
      .poll(async () => (await kanban.get('KAN-1')).comments)
      .toMatchObject([{ body: 'Typed before' }])
  } finally {
    kanban.run('stop')
  }
})
