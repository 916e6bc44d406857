// No work is stranded or goes unnoticed.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { button, card, expect, expectLane, field, region, select, test, viewTab } from './support/fixtures.js'

test('Activity shows an old entry that the file has gained, and keeps its line on Back', async ({
  page,
  kanban,
}) => {
  await kanban.create('One', 'Two')
  await page.goto('/#/?view=feed')
  await expect(region(page, 'Earlier')).toBeVisible()
  await viewTab(page, 'Board').click()
  const file = 'data/kanban/board.json'
  const board = JSON.parse(readFileSync(join(kanban.root, file), 'utf8'))
  const [{ activity }] = Object.values(board.tickets)
  activity.push({ ...activity[0], id: 'pulled', seq: 2, type: 'ticket.updated', actor: 'ada', changes: [] })
  kanban.write(file, JSON.stringify(board))
  await expect(viewTab(page, 'Activity')).toHaveText('Activity 1')

  await viewTab(page, 'Activity').click()
  const news = region(page, 'Since your last visit')
  await expect(news.locator('.kb-event')).toHaveText([/ada updated/])
  await expect(viewTab(page, 'Activity')).toHaveText('Activity')
  await viewTab(page, 'Board').click()
  await expect(card(page, 'KAN-1')).toBeVisible()
  await page.goBack()
  await expect(news.locator('.kb-event')).toHaveText([/ada updated/])
  await viewTab(page, 'Activity').click()
  await expect(news).toContainText('You are up to date.')
})

test('saved settings move the tickets of a column that is gone, and the board asks again if that fails', async ({
  page,
  kanban,
}) => {
  await kanban.create({ title: 'One', status: 'done' }, { title: 'Two', status: 'in_review' })
  await page.route('**/call/kanban::column::move', (route) =>
    route.request().postDataJSON().from === 'done' ? route.abort() : route.continue(),
  )
  await page.goto('/#/?dialog=settings')
  await field(page, 'Id of column 5').fill('shipped')
  await expect(select(page, 'Move the tickets of Done to')).toHaveValue('shipped')
  await button(page, 'Remove In review').click()
  await select(page, 'Move the tickets of In review to').selectOption('To do')
  await button(page, 'Save').click()
  await expectLane(page, 'To do', ['KAN-2'])

  await page.unrouteAll()
  await select(page, 'Move the tickets of done to').selectOption('Done')
  await button(page, 'Move them all').click()
  await expectLane(page, 'Done', ['KAN-1'])
  expect(await kanban.keysIn('shipped')).toEqual(['KAN-1'])
})

test('the list warns before it reopens finished work, and Undo leaves no mark, even after a reload', async ({
  page,
  kanban,
}) => {
  await kanban.create({ title: 'One', status: 'done' }, 'Two')
  await page.goto('/#/?view=list')
  await page.getByRole('checkbox', { name: 'Select all' }).click()
  await button(page, 'Edit…').click()
  await select(page, 'Status').selectOption('todo')
  await expect(page.getByRole('alert')).toHaveText('This reopens 1 finished ticket.')
  await button(page, 'Apply').click()
  await expect(page.getByText('Changed 2 tickets, and reopened 1.')).toBeVisible()
  await page.reload()
  await button(page, 'Undo').click()
  await expect(page.getByRole('note')).toContainText('Undid the change to 2 tickets')
  const { status, sent_back } = await kanban.get('KAN-1')
  expect([status, sent_back]).toEqual(['done', undefined])
})
