import { beforeNextCall, button, card, expect, field, openTicket, region, test } from './support/fixtures.js'

test.beforeEach(({ kanban }) => kanban.create({ title: 'One', description: 'First' }, 'Two'))

async function editDescription(page, text) {
  const pane = await openTicket(page, 'KAN-1')
  await button(pane, 'Edit description').click()
  await field(pane, 'Description').fill(text)
  return pane
}

test('typed text outlives a live update, Escape, another ticket and a reload', async ({ page, kanban }) => {
  page.on('dialog', (dialog) => dialog.accept())
  const pane = await editDescription(page, 'Mine')
  await field(pane, 'Comment').pressSequentially('create / 1 ? e t')
  await kanban.call('ticket::update', { id: 'KAN-1', title: 'Renamed', comment: 'Meanwhile' })
  await expect(pane.getByText('Meanwhile')).toBeVisible()
  await expect(field(pane, 'Comment')).toBeFocused()
  await field(pane, 'Description').press('Escape')
  await expect(pane.getByText('You have an unsaved description.')).toBeVisible()

  await card(page, 'KAN-2').click()
  await expect(pane.getByRole('heading', { name: 'Two' })).toBeVisible()
  await expect(field(pane, 'Comment')).toHaveValue('')
  await card(page, 'KAN-1').click()
  await page.reload()
  await button(pane, 'Resume').click()
  await expect(field(pane, 'Description')).toHaveValue('Mine')
  await expect(field(pane, 'Comment')).toHaveValue('create / 1 ? e t')
})

test('closing a pane with unsaved text asks first, and keeps the text', async ({ page }) => {
  const pane = await editDescription(page, 'Mine')
  await button(pane, 'close panel').click()
  await button(page, 'Close anyway').click()
  await expect(pane).toBeHidden()
  await card(page, 'KAN-1').click()
  await expect(field(pane, 'Description')).toHaveValue('Mine')
  await button(pane, 'Discard').click()
  await button(pane, 'close panel').click()
  await expect(pane).toBeHidden()
})

test('the new-ticket dialog keeps its text until it is discarded', async ({ page }) => {
  await page.goto('/')
  await button(page, 'New ticket').click()
  await field(page, 'Title').fill('Half a thought')
  await page.keyboard.press('Escape')
  await page.keyboard.press('c')
  await expect(field(page, 'Title')).toHaveValue('Half a thought')
  await button(page, 'Discard').click()
  await page.keyboard.press('Alt+n')
  await expect(field(page, 'Title')).toHaveValue('')
})

test('a refused save keeps the text and says why', async ({ page }) => {
  const pane = await openTicket(page, 'KAN-1')
  await button(pane, 'Edit title').click()
  await field(pane, 'Title').fill('x'.repeat(1001))
  await page.keyboard.press('Enter')
  await expect(pane.getByRole('alert')).toContainText(/1,?000/)
  await expect(field(pane, 'Title')).toHaveValue('x'.repeat(1001))
})

test('a comment whose reply was lost is kept, and sending it again posts it once', async ({
  page,
  kanban,
}) => {
  const pane = await openTicket(page, 'KAN-1')
  const loseReply = async (route) => {
    await route.fetch()
    await route.abort()
  }
  await page.route('**/call/kanban::comment::create', loseReply, { times: 1 })
  await field(pane, 'Comment').fill('Only once')
  await button(pane, 'Send').click()
  await expect(pane.getByRole('alert')).toHaveText('The server cannot be reached.')
  await expect(field(pane, 'Comment')).toHaveValue('Only once')
  await button(pane, 'Send').click()
  await expect(field(pane, 'Comment')).toHaveValue('')
  expect((await kanban.get('KAN-1')).comments).toHaveLength(1)
})

test('someone else’s edit is shown beside the draft, and both can be kept', async ({ page, kanban }) => {
  const pane = await editDescription(page, 'Mine')
  await kanban.call('ticket::update', { id: 'KAN-1', description: 'Theirs', actor: 'ada' })
  await expect(pane.getByRole('alert')).toContainText(/ada changed the description.*Theirs/)
  await expect(button(pane, 'Save')).toBeDisabled()
  await button(pane, 'Combine both').click()
  await button(pane, 'Save').click()
  await expect.poll(async () => (await kanban.get('KAN-1')).description).toBe('Theirs\n\nMine')
})

test('an edit that lands during the save is not overwritten unseen', async ({ page, kanban }) => {
  const pane = await editDescription(page, 'Mine')
  await beforeNextCall(page, 'ticket::update', () =>
    kanban.call('ticket::update', { id: 'KAN-1', description: 'Theirs', actor: 'ada' }),
  )
  await button(pane, 'Save').click()
  await expect(pane.getByRole('alert')).toContainText('Theirs')
  expect((await kanban.get('KAN-1')).description).toBe('Theirs')
  await button(pane, 'Overwrite with mine').click()
  await expect(region(pane, 'Description').locator('.kb-prose')).toHaveText('Mine')
  await expect(pane.locator('details').last()).toContainText('Theirs')
})

test('a change to another field is no conflict', async ({ page, kanban }) => {
  const pane = await editDescription(page, 'Mine')
  await beforeNextCall(page, 'ticket::update', () =>
    kanban.call('ticket::update', { id: 'KAN-1', priority: 'high' }),
  )
  await button(pane, 'Save').click()
  await expect.poll(() => kanban.get('KAN-1')).toMatchObject({ description: 'Mine', priority: 'high' })
})
