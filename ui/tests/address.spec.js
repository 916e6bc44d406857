import {
  boardPane,
  button,
  card,
  expect,
  expectLane,
  field,
  logIn,
  region,
  select,
  TOUR,
  test,
  ticketPane,
  viewTab,
} from './support/fixtures.js'

test.beforeEach(({ kanban }) => kanban.create({ title: 'Salt & pepper', labels: ['a/b?'] }, 'Salt', 'Sugar'))

test('the address holds the view, the search, the filters and the ticket', async ({
  page,
  browser,
  kanban,
}) => {
  await page.goto('/')
  await card(page, 'KAN-3').click()
  await page.getByRole('searchbox').pressSequentially('salt &')
  await button(page, 'Filters').click()
  await select(page, 'Filter by label').selectOption('a/b?')
  await select(page, 'Filter by assignee').selectOption('Unassigned')
  await viewTab(page, 'Activity').click()

  const other = await browser.newPage()
  await logIn(other.context(), kanban)
  await other.goto(page.url())
  await expect(region(other, 'Earlier')).toBeVisible()
  await expect(ticketPane(other).getByRole('heading', { name: 'Sugar' })).toBeVisible()
  await viewTab(other, 'Board').click()
  await button(other, 'close panel').click()
  await expectLane(other, 'Backlog', ['KAN-1'])
  await expect(other.getByRole('searchbox')).toHaveValue('salt &')
  await expect(select(other, 'Filter by assignee')).toHaveValue(' ')
  await other.close()
})

test('Back undoes one step at a time, and closes a dialog', TOUR, async ({ page }) => {
  await page.goto('/')
  await page.getByRole('searchbox').pressSequentially('salt')
  await expectLane(page, 'Backlog', ['KAN-1', 'KAN-2'])
  await button(page, 'Settings').click()
  await page.keyboard.press('Escape')
  await viewTab(page, 'Deleted').click()
  await viewTab(page, 'Board').click()
  await button(card(page, 'KAN-2'), 'Open in this tab').click()
  await expect(boardPane(page).getByRole('heading', { name: 'Salt' })).toBeVisible()
  await page.goBack()
  await button(page, 'New ticket').click()
  await expect(field(page, 'Title')).toBeVisible()
  await page.goBack()
  await expect(page.getByRole('dialog')).toBeHidden()
  await page.goBack()
  await expect(viewTab(page, 'Deleted')).toHaveAttribute('aria-current', 'true')
  await page.goBack()
  await expectLane(page, 'Backlog', ['KAN-1', 'KAN-2'])
  await expect(page.getByRole('dialog')).toBeHidden()
  await page.goBack()
  await expectLane(page, 'Backlog', ['KAN-1', 'KAN-2', 'KAN-3'])
})

test('on a phone, Back from a ticket returns to the same place in a list', TOUR, async ({ page, kanban }) => {
  await kanban.create(...Array.from({ length: 30 }, () => ({ title: 'Handed in', status: 'in_review' })))
  await page.setViewportSize({ width: 360, height: 700 })
  await page.goto('/#/?view=inbox')
  const link = page.getByRole('link', { name: 'KAN-25' })
  await link.click()
  await expect(boardPane(page)).toBeHidden()
  await page.goBack()
  await expect(link).toBeInViewport()
})

test('a console, which gives no address, keeps the view and the search in its tab', async ({ page }) => {
  await page.goto('/?observers')
  await page.getByRole('searchbox').fill('sugar')
  await viewTab(page, 'Activity').click()
  await page.reload()
  await expect(region(page, 'Earlier')).toBeVisible()
  await viewTab(page, 'Board').click()
  await expectLane(page, 'Backlog', ['KAN-3'])
  await expect(page).toHaveURL(/observers$/)
})
