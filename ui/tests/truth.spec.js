// Nothing that matters is hidden, and what is shown is so.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import {
  button,
  card,
  expect,
  field,
  openTicket,
  region,
  select,
  TOUR,
  test,
  viewTab,
} from './support/fixtures.js'

const comment = (kanban, body, fields) =>
  kanban.call('comment::create', { ticket_id: 'KAN-1', author: 'ada', ticket: 'summary', body, ...fields })

const commentMany = (kanban, count) =>
  Promise.all(Array.from({ length: count }, (_, at) => comment(kanban, `Note ${at}`)))

test.beforeEach(({ kanban }) => kanban.create('One'))

test(
  'a long ticket shows a new reply in an old thread, and scrolls by button and key',
  TOUR,
  async ({ page, kanban }) => {
    const { comment: root } = await comment(kanban, 'Old question')
    await commentMany(kanban, 130)
    const pane = await openTicket(page, 'KAN-1')
    const title = pane.getByRole('heading', { name: 'One' })
    await expect(title).toBeVisible()
    await expect(pane.getByText('Old question')).toBeHidden()
    await page.keyboard.press('End')
    await expect(field(pane, 'Comment')).toBeInViewport()
    await page.keyboard.press('Home')
    await expect(title).toBeInViewport()
    await button(pane, 'Go to the end').click()
    await expect(field(pane, 'Comment')).toBeInViewport()

    await comment(kanban, 'Late answer', { parent_id: root.id })
    await button(pane, 'replied in an earlier thread').click()
    await expect(pane.getByText('Late answer')).toBeInViewport()
    await page.reload()
    await expect(pane.getByText('Late answer')).toBeVisible()
  },
)

test(
  'Activity counts every change, and marks as seen only what it has listed',
  TOUR,
  async ({ page, kanban }) => {
    await page.goto('/#/?view=feed')
    await expect(region(page, 'Earlier')).toBeVisible()
    await viewTab(page, 'Board').click()
    await commentMany(kanban, 150)
    await expect(viewTab(page, 'Activity')).toHaveText('Activity 150')
    await viewTab(page, 'Activity').click()
    await expect(region(page, 'Since your last visit').locator('.kb-count')).toHaveText('150')
    await page.reload()
    await expect(viewTab(page, 'Activity')).toHaveText('Activity 150')
    await button(page, 'Show earlier (50 more are new)').click()
    await expect(viewTab(page, 'Activity')).toHaveText('Activity')
  },
)

for (const [file, broken] of [
  ['data/kanban/board.json', '{\n"version": 1,\n<<<<<<< ours\n'],
  ['kanban.yaml', 'id_prefix: KAN\ndata_path: data/kanban\ncolumns: a: b\n'],
]) {
  test(`an open page names the line of a broken ${file}, and notices the repair`, async ({
    page,
    kanban,
  }) => {
    await kanban.configure({})
    await page.goto('/')
    await expect(card(page, 'KAN-1')).toBeVisible()
    const sound = readFileSync(join(kanban.root, file), 'utf8')
    kanban.write(file, broken)
    await expect(page.locator('.kb-long-text')).toContainText(new RegExp(`${file}.*line 3`))
    kanban.write(file, sound.replace('"One"', '"Mended"'))
    await expect(page.getByRole('alert')).toHaveCount(0)
    await expect(card(page, 'KAN-1')).toContainText((await kanban.get('KAN-1')).title)
  })
}

test('an error goes when its cause does', TOUR, async ({ page, kanban }) => {
  const pane = await openTicket(page, 'KAN-1')
  await kanban.stop()
  await expect(pane.getByText('Connection lost')).toBeVisible()
  await select(pane, 'Priority').selectOption('High')
  await expect(pane.getByText('There is no connection to the board.')).toBeVisible()
  await kanban.start()
  await expect(page.getByRole('alert')).toHaveCount(0)
})

test('a ticket lists its deleted and inherited blockers, and what it blocks', async ({ page, kanban }) => {
  await kanban.create('Dropped', { title: 'Epic', blocked_by: ['KAN-1'] })
  await kanban.create({ title: 'Part', parent_id: 'KAN-3', blocked_by: ['KAN-2'] })
  const pane = await openTicket(page, 'KAN-4')
  await kanban.call('ticket::delete', { id: 'KAN-2' })
  const blocker = (title) => region(pane, 'Blocked by').getByRole('listitem').filter({ hasText: title })
  await expect(blocker('Dropped')).toContainText('Deleted')
  await expect(blocker('One')).toContainText('Through KAN-3')
  await expect(blocker('One').getByRole('button')).toHaveCount(0)
  await blocker('One').getByRole('link').click()
  await expect(region(pane, 'Blocks')).toContainText('Epic')
  await kanban.create({ title: 'Latecomer', blocked_by: ['KAN-1'] })
  await expect(region(pane, 'Blocks')).toContainText('Latecomer')
})

test('a deleted ticket takes no edits', async ({ page, kanban }) => {
  await kanban.call('ticket::update', { id: 'KAN-1', labels: ['a'], acceptance: ['Builds'] })
  await kanban.call('ticket::delete', { id: 'KAN-1' })
  const pane = await openTicket(page, 'KAN-1')
  await expect(pane.getByRole('checkbox')).toBeDisabled()
  await page.keyboard.press('t')
  await page.keyboard.press('e')
  await expect(pane.locator('.kb-ticket :is(input, textarea, select, button):enabled')).toHaveText([
    'Redact a text',
  ])
})

test('keys from before a change of prefix still link', async ({ page, kanban }) => {
  await kanban.configure({ id_prefix: 'MAP' })
  const [{ key }] = await kanban.create({ title: 'Two', description: 'After KAN-1, in UTF-8' })
  const pane = await openTicket(page, key)
  await expect(region(pane, 'Description').getByRole('link')).toHaveText(['KAN-1'])
})

test('the entries of one commit keep their order', async ({ page, kanban }) => {
  await kanban.call('ticket::update', { id: 'KAN-1', status: 'in_progress', acceptance: ['Builds'] })
  await kanban.call('ticket::update', { id: 'KAN-1', actor: 'ada', check: ['AC-1'], comment: 'My report' })
  const pane = await openTicket(page, 'KAN-1')
  await expect(pane.locator('.kb-timeline')).toContainText(
    /checked AC-1.*My report.*to In review.*Every condition/,
  )
})

test('line breaks, code lines, tables and nested tasks keep their shape', async ({ page, kanban }) => {
  const description = [
    'one\n**two**\nthree',
    `\`\`\`\n${'long '.repeat(60)}\nshort\n\`\`\``,
    '| A | B |\n|---|---|\n| 1 | 2 |',
    '- [ ] outer\n  - [x] inner',
  ].join('\n\n')
  await kanban.call('ticket::update', { id: 'KAN-1', description })
  const text = region(await openTicket(page, 'KAN-1'), 'Description')
  await expect(text.locator('br')).toHaveCount(2)
  await expect(text.getByRole('cell')).toHaveText(['1', '2'])
  expect(await text.locator('pre').evaluate((code) => code.scrollWidth > code.clientWidth)).toBe(true)
  const [outer, inner] = await Promise.all(
    [0, 1].map((at) => text.getByRole('checkbox').nth(at).boundingBox()),
  )
  expect(inner.x - outer.x).toBeGreaterThan(15)
})
