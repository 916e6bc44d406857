import {
  beforeNextCall,
  button,
  card,
  expect,
  field,
  openTicket,
  region,
  select,
  TOUR,
  test,
} from './support/fixtures.js'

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

test('someone else’s edit is shown beside the draft, and both can be kept', async ({ page, kanban }) => {
  const pane = await editDescription(page, 'Mine')
  await kanban.call('ticket::update', { id: 'KAN-1', description: 'Theirs', actor: 'ada' })
  await expect(pane.getByRole('alert')).toContainText(/ada changed the description.*Theirs/)
  await expect(button(pane, 'Save')).toBeDisabled()
  await button(pane, 'Combine both').click()
  await expect(button(pane, 'Save')).toBeDisabled()
  await button(pane, 'Back to mine').click()
  await expect(field(pane, 'Description')).toHaveValue('Mine')
  await button(pane, 'Combine both').click()
  await field(pane, 'Description').fill('Theirs\n\nMine')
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

test('a conflict in a long text comes into view, and combining doubles nothing', async ({ page, kanban }) => {
  const lines = Array.from({ length: 60 }, (_, at) => `Line ${at} is short.`).join('\n')
  await kanban.call('ticket::update', { id: 'KAN-1', description: lines })
  const mine = (text) => `${text.replace('3 is short.', '3 is tall.')}\nMy end`
  const theirs = (text) => text.replace('Line 9 ', 'Row 9 ').replace('Line 40', 'Row 40')
  const pane = await editDescription(page, mine(lines))
  await kanban.call('ticket::update', { id: 'KAN-1', description: theirs(lines), actor: 'ada' })
  await expect(button(pane, 'Combine both')).toBeInViewport()
  await button(pane, 'Combine both').click()
  await expect(field(pane, 'Description')).toHaveValue(mine(theirs(lines)))
})

test('two tabs share one draft, which is sent once', TOUR, async ({ page, context, kanban }) => {
  page.on('dialog', (dialog) => dialog.accept())
  const other = await context.newPage()
  const [pane, otherPane] = [await openTicket(page, 'KAN-1'), await openTicket(other, 'KAN-1')]
  await field(pane, 'Comment').pressSequentially('From one tab')
  await expect(field(otherPane, 'Comment')).toHaveValue('From one tab')
  await field(otherPane, 'Comment').press('End')
  await other.keyboard.type(' and another')
  await page.reload()
  await expect(field(pane, 'Comment')).toHaveValue('From one tab and another')
  await button(pane, 'Send').click()
  await expect(field(otherPane, 'Comment')).toHaveValue('')
  expect((await kanban.get('KAN-1')).comments).toHaveLength(1)
})

test('a new ticket keeps its lane, its labels and a name that is still being typed', async ({
  page,
  kanban,
}) => {
  await kanban.create({ title: 'Three', assignee: 'ada', labels: ['web'] })
  await page.goto('/')
  await button(page, 'New ticket in To do').click()
  await field(page, 'Title').fill('Four')
  await select(page, 'Labels').fill('api, ')
  await expect(page.locator('datalist option')).toHaveAttribute('value', 'api, web')
  await select(page, 'Labels').fill('api, web')
  await page.keyboard.press('Escape')
  await page.keyboard.press('c')
  await select(page, 'Assignee').selectOption('ada')
  await select(page, 'Assignee').selectOption('Someone else…')
  await page.keyboard.type('bob')
  await page.keyboard.press('ControlOrMeta+Enter')
  await expect(page.getByRole('dialog')).toBeHidden()
  expect(await kanban.get('KAN-4')).toMatchObject({ status: 'todo', assignee: 'bob', labels: ['api', 'web'] })
})

test('drafts in the form that version 0.2 stored are found', async ({ page, kanban }) => {
  const { id } = await kanban.get('KAN-1')
  const blank = { description: '', status: '', priority: '', assignee: '' }
  const drafts = {
    [`${id}:comment`]: JSON.stringify({ body: 'A comment', idempotency_key: '1' }),
    [`${id}:description`]: JSON.stringify({ text: 'A description', base: 'First', open: true }),
    [`${id}:label`]: 'a label',
    new: JSON.stringify({ ...blank, title: 'A title', idempotency_key: '2' }),
  }
  await page.addInitScript((drafts) => {
    for (const [name, text] of Object.entries(drafts)) localStorage.setItem(`kanban:draft:${name}`, text)
  }, drafts)
  const pane = await openTicket(page, 'KAN-1')
  await expect(field(pane, 'Comment')).toHaveValue('A comment')
  await expect(field(pane, 'Description')).toHaveValue('A description')
  await expect(field(pane, 'Add a label')).toHaveValue('a label')
  await button(page, 'New ticket').click()
  await expect(field(page, 'Title')).toHaveValue('A title')
})
