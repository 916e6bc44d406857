import {
  boardPane,
  button,
  card,
  cardButton,
  expect,
  expectLane,
  field,
  region,
  select,
  test,
  ticketPane,
  viewTab,
} from './support/fixtures.js'

test('an empty board offers two sample tickets', async ({ page, kanban }) => {
  await page.goto('/')
  await expect(page.getByRole('heading', { name: 'No tickets yet' })).toBeVisible()
  await button(page, 'Add two sample tickets').click()
  await expect(page.getByRole('article')).toHaveCount(2)
  const { tickets } = await kanban.call('ticket::list')
  expect(tickets.map(({ labels }) => labels)).toEqual([['sample'], ['sample']])
})

test('the header and the cards say what is on the board', async ({ page, kanban }) => {
  await kanban.create(
    { title: 'Fix it', priority: 'urgent', assignee: 'ada', labels: ['bug'] },
    { title: 'Later', priority: 'medium' },
    'Gone',
  )
  await kanban.call('comment::create', { ticket_id: 'KAN-1', body: 'Soon' })
  await kanban.call('ticket::delete', { id: 'KAN-3' })
  await page.goto('/')
  await expect(page.getByText('2 tickets · KAN · 1 deleted')).toBeVisible()
  await expect(card(page, 'KAN-1')).toContainText(/ada.*Fix it.*Urgent.*bug/)
  await expect(card(page, 'KAN-1').getByRole('img', { name: '1 comment' })).toBeVisible()
  await expect(card(page, 'KAN-2')).toHaveText('KAN-2LaterMedium')
})

test('a new ticket gets every field, lands in its lane and opens', async ({ page, kanban }) => {
  kanban.write('agents/backend.md', '---\nname: Backend Engineer\n---\n')
  await kanban.create('First')
  await page.goto('/')
  await button(page, 'New ticket in To do').click()
  const dialog = page.getByRole('dialog', { name: 'New ticket' })
  await field(dialog, 'Title').press('Enter')
  await expect(dialog.getByRole('alert')).toHaveText('Give the ticket a title.')
  await field(dialog, 'Description').fill('With **care**')
  await select(dialog, 'Priority').selectOption('High')
  await select(dialog, 'Assignee').selectOption('Backend Engineer')
  await field(dialog, 'Title').fill('Second')
  await page.keyboard.press('Enter')
  await expect(ticketPane(page).getByRole('heading', { name: 'Second' })).toBeVisible()
  await expectLane(page, 'To do', ['KAN-2'])
  expect(await kanban.get('KAN-2')).toMatchObject({
    description: 'With **care**',
    priority: 'high',
    assignee: 'backend',
    created_by: 'user',
  })
})

test('a card opens beside the board, in its place, and from there in its own pane', async ({
  page,
  kanban,
}) => {
  await kanban.create('One', 'Two')
  await page.goto('/')
  await card(page, 'KAN-1').click()
  await expect(ticketPane(page).getByRole('heading', { name: 'One' })).toBeVisible()
  await expect(page).toHaveURL(/#\/ticket\/KAN-1$/)
  await expect(card(page, 'KAN-1')).toHaveAttribute('aria-current', 'true')
  await page.keyboard.press('Escape')
  await expect(ticketPane(page)).toBeHidden()
  await expect(cardButton(page, 'KAN-1')).toBeFocused()

  await button(card(page, 'KAN-2'), 'Open in this tab').click()
  await expect(boardPane(page).getByRole('heading', { name: 'Two' })).toBeVisible()
  await expect(ticketPane(page)).toBeHidden()
  await button(page, 'Back to the board').click()
  await expect(cardButton(page, 'KAN-2')).toBeFocused()

  await page.keyboard.press('o')
  await button(page, 'Open in its own pane').click()
  await expect(ticketPane(page).getByRole('heading', { name: 'Two' })).toBeVisible()
  await expect(card(page, 'KAN-1')).toBeVisible()
})

test('search and filters narrow the board, and follow changes', async ({ page, kanban }) => {
  await kanban.create(
    { title: 'Änderung am Login', assignee: 'ada', priority: 'high', labels: ['web'] },
    { title: 'Export', assignee: 'bob', priority: 'high', labels: ['api'] },
    { title: 'Import', description: 'after the login', labels: ['api'] },
  )
  await page.goto('/')
  await expectLane(page, 'Backlog', ['KAN-1', 'KAN-2', 'KAN-3'])
  await page.keyboard.press('/')
  await page.keyboard.type('login')
  await expectLane(page, 'Backlog', ['KAN-1', 'KAN-3'])
  await select(page, 'Filter by assignee').selectOption('Unassigned')
  await expectLane(page, 'Backlog', ['KAN-3'])
  await button(page, 'Clear').click()
  await select(page, 'Filter by priority').selectOption('High')
  await select(page, 'Filter by label').selectOption('api')
  await expectLane(page, 'Backlog', ['KAN-2'])
  await kanban.call('ticket::update', { id: 'KAN-3', priority: 'high' })
  await expectLane(page, 'Backlog', ['KAN-2', 'KAN-3'])
  await select(page, 'Filter by assignee').selectOption('ada')
  await button(page, 'Clear filters').click()
  await expectLane(page, 'Backlog', ['KAN-1', 'KAN-2', 'KAN-3'])
})

test('a deleted ticket is listed, and restored after a confirmation', async ({ page, kanban }) => {
  await kanban.create('Kept', 'Dropped')
  await page.goto('/')
  await viewTab(page, 'Deleted').click()
  await expect(page.getByRole('heading', { name: 'No deleted tickets' })).toBeVisible()
  await kanban.call('ticket::delete', { id: 'KAN-2' })
  await expect(page.getByText('1 ticket · KAN · 1 deleted')).toBeVisible()
  await button(page, 'Restore KAN-2').click()
  await button(page.getByRole('dialog'), 'Restore').click()
  await expect(page.getByRole('heading', { name: 'No deleted tickets' })).toBeVisible()
  await viewTab(page, 'Board').click()
  await expectLane(page, 'Backlog', ['KAN-1', 'KAN-2'])
})

test('a narrow pane shows one lane, remembers it, and follows a search', async ({ page, kanban }) => {
  await kanban.create('Idea', { title: 'Shipped', status: 'done' })
  await page.setViewportSize({ width: 280, height: 700 })
  await page.goto('/')
  await expect(region(page, 'To do')).toBeHidden()
  await page.getByRole('navigation', { name: 'Lanes' }).getByRole('button', { name: 'Done' }).click()
  await page.reload()
  await expectLane(page, 'Done', ['KAN-2'])
  await expect(region(page, 'Backlog')).toBeHidden()
  await page.getByRole('searchbox').fill('idea')
  await expectLane(page, 'Backlog', ['KAN-1'])
})

test('a page that opens on a broken board file names it, and recovers', async ({ page, kanban }) => {
  kanban.write('data/kanban/board.json', '<<<<<<< ours\n')
  await page.goto('/')
  await expect(page.locator('.kb-long-text')).toContainText('board.json')
  await expect(button(page, 'Settings')).toBeVisible()
  kanban.write('data/kanban/board.json', '{"version":1,"tickets":{}}')
  await expect(page.getByRole('heading', { name: 'No tickets yet' })).toBeVisible()
})

test('nothing overflows a pane of 280 px, whatever the length of its words', async ({ page, kanban }) => {
  const word = 'unbroken'.repeat(20)
  await kanban.create({ title: word, description: word, labels: [word], assignee: word, acceptance: [word] })
  await kanban.call('decision::ask', { ticket_id: 'KAN-1', author: word, question: word, choices: [word] })
  await page.setViewportSize({ width: 280, height: 700 })
  await page.goto('/')
  const overflowing = () =>
    page
      .locator('.host-pane-scroller, .kb-lanes, .kb-lane-scroller, .kb-sheet, .kb-ticket-scroller')
      .evaluateAll((all) =>
        all.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className),
      )
  for (const view of ['Needs you', 'Activity', 'Board']) {
    await viewTab(page, view).click()
    await expect(page.locator('.kb-sheet, .kb-lanes')).toContainText(word)
    expect(await overflowing()).toEqual([])
  }
  await cardButton(page, 'KAN-1').press('o')
  await expect(page.getByRole('heading', { name: word })).toBeVisible()
  expect(await overflowing()).toEqual([])
})

test('Deleted lists the latest first, and has a search', async ({ page, kanban }) => {
  await kanban.create('Red one', 'Blue', 'Red two')
  for (const id of ['KAN-1', 'KAN-3', 'KAN-2']) await kanban.call('ticket::delete', { id })
  await page.goto('/#/?view=deleted')
  const keys = region(page, 'Deleted tickets').locator('.kb-key')
  await expect(keys).toHaveText(['KAN-2', 'KAN-3', 'KAN-1'])
  await page.keyboard.press('/')
  await page.keyboard.type('red')
  await expect(keys).toHaveText(['KAN-3', 'KAN-1'])
})

test('a search for a key puts that ticket first, in view', async ({ page, kanban }) => {
  await kanban.create(
    'After KAN-3 #3',
    ...['Also KAN-3 #3', 'It'].map((title) => ({ title, status: 'done' })),
  )
  await page.setViewportSize({ width: 360, height: 700 })
  for (const query of ['KAN-3', '#3']) {
    await page.goto('/')
    await button(page, 'Backlog 1').click()
    await page.getByRole('searchbox').fill(query)
    await expectLane(page, 'Done', ['KAN-3', 'KAN-2'])
  }
})

test('beside a ticket at 1280 px, the board shows the lanes that fit', async ({ page, kanban }) => {
  await kanban.create({ title: 'One', status: 'todo' })
  await page.setViewportSize({ width: 1280, height: 720 })
  await page.goto('/#/ticket/KAN-1')
  await expect(page.locator('.kb-lane h2')).toHaveText(['Backlog', 'To do', 'In progress'])
  await button(page, 'Done 0').click()
  await expect(page.locator('.kb-lane h2')).toHaveText(['In progress', 'In review', 'Done'])
})
