import {
  boardPane,
  button,
  card,
  expect,
  expectLane,
  field,
  openTicket,
  runCommand,
  select,
  TOUR,
  test,
  ticketPane,
} from './support/fixtures.js'

test.beforeEach(({ kanban }) => kanban.create('Alpha', 'Beta'))

test('the palette runs the pages’ commands and finds tickets', TOUR, async ({ page }) => {
  const pane = await openTicket(page, 'KAN-1')
  await runCommand(page, 'Ticket: Write a comment')
  await expect(field(pane, 'Comment')).toBeFocused()
  await runCommand(page, 'Ticket: Edit description')
  await expect(field(pane, 'Description')).toBeFocused()
  await runCommand(page, 'Ticket: Edit title')
  await expect(field(pane, 'Title')).toBeFocused()
  for (const [title, name] of [
    ['Ticket: Refresh ticket', 'ticket::get'],
    ['Kanban: Refresh board', 'board::get'],
  ]) {
    await Promise.all([page.waitForRequest(`**/call/kanban::${name}`), runCommand(page, title)])
  }
  await page.keyboard.press('ControlOrMeta+k')
  await page.keyboard.type('beta')
  await page.keyboard.press('Enter')
  await expect(pane.getByRole('heading', { name: 'Beta' })).toBeVisible()

  await button(card(page, 'KAN-1'), 'Open in this tab').click()
  await runCommand(page, 'Kanban: Back to the board')
  await runCommand(page, 'Kanban: New ticket')
  await expect(field(page.getByRole('dialog'), 'Title')).toBeFocused()
})

test('a palette row opens the board while it is closed, and acts only once', async ({ page }) => {
  await page.setViewportSize({ width: 600, height: 800 })
  await openTicket(page, 'KAN-1')
  await expect(boardPane(page)).toBeHidden()
  await runCommand(page, 'Kanban: New ticket')
  await button(page.getByRole('dialog', { name: 'New ticket' }), 'Cancel').click()
  await card(page, 'KAN-2').click()
  await button(page, 'close panel').click()
  await expect(card(page, 'KAN-2')).toBeVisible()
  await expect(page.getByRole('dialog')).toBeHidden()
})

test('the ticket page alone remembers its ticket, with no context', async ({ page }) => {
  await page.goto('/#/worker/kanban/kanban-ticket')
  await expect(page.getByRole('heading', { name: 'No ticket is open' })).toBeVisible()
  await openTicket(page, 'KAN-2')
  await page.goto('/#/worker/kanban/kanban-ticket')
  await page.reload()
  await expect(ticketPane(page).getByRole('heading', { name: 'Beta' })).toBeVisible()
  await expect(boardPane(page)).toBeHidden()
})

test('a reloaded script takes over with the drafts, the events and one binding', async ({ page, kanban }) => {
  const pane = await openTicket(page, 'KAN-1')
  await field(pane, 'Comment').fill('Kept')
  const before = await field(pane, 'Comment').elementHandle()
  await runCommand(page, 'Reload the pages')
  await expect.poll(() => before.evaluate((element) => element.isConnected)).toBe(false)
  await expect(field(pane, 'Comment')).toHaveValue('Kept')
  await kanban.call('ticket::move', { id: 'KAN-2', status: 'todo' })
  await expectLane(page, 'To do', ['KAN-2'])
  await expect.poll(async () => (await kanban.call('config::info')).subscribers.change).toBe(1)
})

test('the theme follows the system until one is chosen', async ({ page }) => {
  await page.emulateMedia({ colorScheme: 'dark' })
  await page.goto('/')
  await expect(boardPane(page)).toHaveCSS('background-color', 'rgb(17, 17, 17)')
  await button(page, 'Switch to the light theme').click()
  await page.reload()
  await expect(boardPane(page)).toHaveCSS('background-color', 'rgb(250, 250, 250)')
})

test('the page loads nothing from any other host', async ({ page, kanban }) => {
  const origins = new Set()
  page.on('request', (request) => origins.add(new URL(request.url()).origin))
  await expect(field(await openTicket(page, 'KAN-1'), 'Comment')).toBeVisible()
  await expect(card(page, 'KAN-2')).toBeVisible()
  expect([...origins]).toEqual([kanban.url])
})

test('a ticket in the board’s place is edited, and its links open in that place too', async ({
  page,
  kanban,
}) => {
  await page.goto('/#/?open=KAN-1')
  await select(page, 'Status').selectOption('Done')
  await field(page, 'Comment').fill('See KAN-2')
  await button(page, 'Send').click()
  await page.getByRole('link', { name: 'KAN-2' }).click()
  await expect(boardPane(page).getByRole('heading', { name: 'Beta' })).toBeVisible()
  await button(page, 'Back to the board').click()
  await expectLane(page, 'Done', ['KAN-1'])
  await kanban.create('Gamma')
  await expectLane(page, 'Backlog', ['KAN-2', 'KAN-3'])
})

test('on the console of iii 0.26 the pages write, and follow the board and its settings', async ({
  page,
  kanban,
}) => {
  await page.goto('/?observers#/ticket/KAN-1')
  await select(page, 'Status').selectOption('Done')
  await expectLane(page, 'Done', ['KAN-1'])
  await kanban.create('Gamma')
  await expectLane(page, 'Backlog', ['KAN-2', 'KAN-3'])
  const columns = [{ id: 'backlog', label: 'Ideas' }, 'done']
  await kanban.call('configuration::set', { id: 'kanban', value: { columns } })
  await expectLane(page, 'Ideas', ['KAN-2', 'KAN-3'])
})

test('a question shows in the tab’s title and icon, and as a notification once that is on', async ({
  page,
  context,
  kanban,
}) => {
  await context.grantPermissions(['notifications'])
  await page.addInitScript(() => {
    window.notified = []
    window.Notification = class extends Notification {
      constructor(title, options) {
        super(title, options)
        window.notified.push(this)
      }
    }
  })
  const ask = (question) => kanban.call('decision::ask', { ticket_id: 'KAN-2', author: 'ada', question })
  const icon = page.locator('link[rel="icon"]')
  await openTicket(page, 'KAN-1')
  const first = await ask('Quietly?')
  await expect(page).toHaveTitle('(1) KAN-1 · Kanban')
  await expect(icon).toHaveAttribute('href', '/host/icon-asking.svg')
  await button(page, 'Turn on notifications for questions').click()
  await expect(button(page, 'Turn off notifications for questions')).toBeVisible()
  const second = await ask('Loudly?')
  await expect(page).toHaveTitle('(2) KAN-1 · Kanban')
  expect(await page.evaluate(() => window.notified.map(({ title, body }) => [title, body]))).toEqual([
    ['ada asks about KAN-2', 'Loudly?'],
  ])
  await page.evaluate(() => window.notified[0].dispatchEvent(new Event('click')))
  await expect(boardPane(page).getByText('Loudly?')).toBeVisible()
  for (const { decision } of [first, second]) await kanban.call('decision::withdraw', { id: decision.id })
  await expect(page).toHaveTitle('KAN-1 · Kanban')
  await expect(icon).toHaveAttribute('href', '/host/icon.svg')
})

test('the script loads on a console that lacks every optional member', async ({ page }) => {
  await page.goto('/')
  const registered = await page.evaluate(async () => {
    const { default: setup } = await import('/ui/kanban/page.js')
    const ids = []
    const listen = () => () => {}
    const slot = { register: (what) => ids.push(what.id ?? what) }
    const iii = {
      browserId: 'old',
      trigger: () => new Promise(() => {}),
      on: listen,
      addConnectionStateListener: listen,
    }
    setup({ iii, pages: slot, configForms: slot, functionTriggers: slot })()
    return ids
  })
  expect(registered).toEqual(['kanban-board', 'kanban-ticket', 'kanban', 'kanban/page.js#ticket'])
})
