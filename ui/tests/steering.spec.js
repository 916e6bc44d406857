import {
  beforeNextCall,
  button,
  expect,
  field,
  openTicket,
  region,
  select,
  TOUR,
  test,
  ticketPane,
} from './support/fixtures.js'
import { addCanceledColumn, BOARD_FILE, readBoardFile } from './support/plans.js'

test.use({ timezoneId: 'America/Los_Angeles' })

test('a comment is marked until the holder has heard it', async ({ page, kanban }) => {
  await kanban.create({ title: 'One', status: 'todo' })
  await kanban.call('ticket::claim', { actor: 'ada' })
  const pane = await openTicket(page, 'KAN-1')
  await field(pane, 'Comment').fill('STOP')
  await button(pane, 'Send').click()
  await button(pane, 'Pause').dblclick()
  const news = region(pane, 'Not yet heard by ada')
  await expect(news).toContainText('You commented')
  await expect(news).toContainText('You paused it')
  await expect(region(pane, 'Activity').getByText('Not yet heard')).toBeVisible()
  await kanban.call('comment::create', { ticket_id: 'KAN-1', author: 'ada', body: 'Stopped' })
  await expect(pane).not.toContainText('Not yet heard')
  await button(pane, 'Unpause').click()
  await expect(region(pane, 'Activity')).toContainText('You resumed it')
})

test(
  'a result is edited on its ticket, and shows on its dependent and in the brief',
  TOUR,
  async ({ page, kanban }) => {
    await kanban.configure({ guidance: 'Always add a test.' })
    await kanban.create(
      { title: 'API', status: 'todo' },
      { title: 'Page', blocked_by: ['KAN-1'], discovered_from: 'KAN-1' },
    )
    await kanban.call('ticket::move', {
      id: 'KAN-1',
      status: 'in_review',
      comment: 'Handed in',
      actor: 'ada',
    })
    const result = region(await openTicket(page, 'KAN-1'), 'Result')
    await expect(result).toContainText('Handed in')
    await button(result, 'Edit result').click()
    await field(result, 'Result').fill('POST /basket works\n')
    await button(result, 'Save').click()
    await field(result, 'Add a ref').fill('basket-api')
    await page.keyboard.press('Enter')
    await expect(button(result, 'Remove the ref basket-api')).toBeAttached()

    await kanban.call('attachment::add', { ticket_id: 'KAN-2', name: 'mock.txt', data: 'aGk=' })
    const pane = await openTicket(page, 'KAN-2')
    await expect(pane).toContainText('Found inKAN-1')
    await expect(region(pane, 'Blocked by')).toContainText('POST /basket worksbasket-api')
    await button(pane, 'Brief').click()
    await expect(region(page, 'Guidance')).toContainText('Always add a test.')
    await expect(region(page.getByRole('dialog'), 'Attachments')).toContainText('mock.txt')
    await expect(region(page, 'Builds on')).toContainText('POST /basket works')
  },
)

test('a due date is a whole day everywhere, and a start is local time', async ({ page, kanban }) => {
  await kanban.create('One')
  const pane = await openTicket(page, 'KAN-1')
  await button(pane, 'Set a due date').click()
  await page.keyboard.type('0304')
  await page.keyboard.press('Enter')
  await expect(pane.getByRole('alert')).toHaveText('That is not a whole date.')
  await pane.getByLabel('Due date').fill('2099-03-04')
  await page.keyboard.press('Enter')
  await button(pane, 'Set a start').click()
  await pane.getByLabel('Start').fill('2099-01-02T09:00')
  await page.keyboard.press('Enter')
  await expect(region(pane, 'Activity')).toContainText('made it due Mar 4, 2099')
  await expect(region(pane, 'Activity')).toContainText(/put it off until Jan 2, 2099, 9:00/)
  expect(await kanban.get('KAN-1')).toMatchObject({
    due: '2099-03-04T00:00:00.000Z',
    not_before: '2099-01-02T17:00:00.000Z',
  })
  await button(pane, 'Remove the due date').click()
  await expect(region(pane, 'Activity')).toContainText('removed the due date')
})

test(
  'a child starts with its parent’s priority, and a new one is offered to the children',
  TOUR,
  async ({ page, kanban }) => {
    await kanban.create({ title: 'Epic', priority: 'high' })
    const pane = await openTicket(page, 'KAN-1')
    await field(pane, 'Add a child').fill('Part')
    await page.keyboard.press('Enter')
    await expect(region(pane, 'Children')).toContainText('KAN-2')
    await select(pane, 'Priority').selectOption('urgent')
    await expect(button(pane, 'Apply to 1 open child')).toBeVisible()
    expect((await kanban.get('KAN-2')).priority).toBe('high')
    await button(pane, 'Apply to 1 open child').click()
    await expect.poll(async () => (await kanban.get('KAN-2')).priority).toBe('urgent')
  },
)

test(
  'canceling takes a reason and the children, still blocks, and spares a new claim',
  TOUR,
  async ({ page, kanban }) => {
    await addCanceledColumn(kanban)
    await kanban.create(
      { title: 'Epic', status: 'todo' },
      { title: 'Part', parent_id: 'KAN-1' },
      { title: 'Next', blocked_by: ['KAN-1'] },
    )
    const pane = await openTicket(page, 'KAN-1')
    await button(pane, 'Cancel ticket').click()
    const dialog = page.getByRole('dialog')
    await expect(dialog).toContainText('It still blocks KAN-3')
    await field(dialog, 'Reason').fill('Out of scope')
    await beforeNextCall(page, 'ticket::update', () =>
      kanban.call('ticket::move', { id: 'KAN-1', status: 'in_progress', actor: 'ada' }),
    )
    await button(dialog, 'Cancel KAN-1').click()
    await expect(dialog).toContainText('ada moved it just now')
    await button(dialog, 'Cancel KAN-1').dblclick()
    await expect(button(pane, 'Reopen')).toBeVisible()
    await expect(region(pane, 'Children')).toContainText('Part')
    await expect(field(pane, 'Comment')).toHaveValue('')
    expect(await kanban.keysIn('canceled')).toEqual(['KAN-1', 'KAN-2'])
    expect((await kanban.get('KAN-1')).comments).toMatchObject([{ body: '**Canceled:** Out of scope' }])
    await expect(region(await openTicket(page, 'KAN-3'), 'Blocked by')).toContainText(
      'Canceled, and still blocks',
    )
  },
)

test(
  'a duplicate is canceled from the dialog, or from the warning of a similar title',
  TOUR,
  async ({ page, kanban }) => {
    await addCanceledColumn(kanban)
    await kanban.create('Fix the "tax" rounding', 'Totals are off', { title: 'Next', blocked_by: ['KAN-2'] })
    const pane = await openTicket(page, 'KAN-2')
    await button(pane, 'Cancel ticket').click()
    await select(page, 'It is a duplicate of…').fill('KAN-1')
    await page.keyboard.press('Enter')
    await expect(page.getByRole('dialog')).toContainText('pass to KAN-1')
    await button(page, 'Cancel KAN-2').click()
    await expect(pane).toContainText('marked it as a duplicate of KAN-1')
    expect((await kanban.get('KAN-3')).blockers).toEqual(['KAN-1'])

    await button(page, 'New ticket').click()
    await field(page.getByRole('dialog'), 'Title').fill('fix the tax rounding')
    await button(page, 'Create ticket').click()
    await expect(ticketPane(page).getByRole('alert')).toContainText(/KAN-1 .*nearly the same title.*tax/)
    await button(page, 'Cancel KAN-4 as a duplicate').click()
    await expect(pane).toContainText('Same asKAN-1')
    await expect(pane.getByRole('alert')).toHaveCount(0)
  },
)

test('a delete names what it set free, until it is undone', TOUR, async ({ page, kanban }) => {
  await kanban.create('One', { title: 'Two', blocked_by: ['KAN-1'] })
  const pane = await openTicket(page, 'KAN-1')
  await button(pane, 'Delete ticket').click()
  await button(page, 'Delete').click()
  await expect(pane.getByRole('alert')).toHaveText('Deleting KAN-1 set free what waited on it: KAN-2.')
  await kanban.call('ticket::restore', { id: 'KAN-1' })
  await expect(pane.getByRole('alert')).toHaveCount(0)
})

test(
  'a comment is edited without losing either text, and redacted with its draft',
  TOUR,
  async ({ page, kanban }) => {
    await kanban.create('One')
    const { comment } = await kanban.call('comment::create', {
      ticket_id: 'KAN-1',
      author: 'ada',
      body: 'Key hunter2',
    })
    await kanban.call('decision::ask', { ticket_id: 'KAN-1', author: 'ada', question: 'Why?' })
    const activity = region(await openTicket(page, 'KAN-1'), 'Activity')
    const editor = field(activity, 'Text of the comment')
    await button(activity, 'Edit comment').click()
    await page.keyboard.type(', mine')
    await page.reload()
    await kanban.call('comment::update', { id: comment.id, author: 'ada', body: 'Key hunter2, theirs' })
    await expect(activity.getByRole('alert')).toContainText('Key hunter2, theirs')
    await expect(editor).toHaveValue('Key hunter2, mine')
    await button(activity, 'Overwrite').click()
    await expect(editor).toBeHidden()
    await expect(activity).toContainText('(edited)Key hunter2, mine')

    await button(activity, 'Edit comment').click()
    await page.keyboard.type('!')
    await button(activity, 'Redact comment').first().click()
    await button(page, 'Redact').click()
    await expect(activity).toContainText('You redacted a comment')
    await expect(editor).toBeHidden()
    expect(await page.evaluate(() => document.body.textContent + JSON.stringify(localStorage))).not.toContain(
      'hunter2',
    )
  },
)

test('the activity words results, refs and attachments', async ({ page, kanban }) => {
  await kanban.create('One')
  await kanban.call('ticket::update', { id: 'KAN-1', result: 'Works', refs: ['main'] })
  const { attachment } = await kanban.call('attachment::add', {
    ticket_id: 'KAN-1',
    name: 'log.txt',
    data: 'aGk=',
  })
  await kanban.call('attachment::remove', { id: attachment.id })
  await page.goto('/#/?view=feed')
  await expect(page.locator('.kb-event')).toContainText([
    'removed the attachment “log.txt”',
    'attached “log.txt”',
    'recorded a result, added the ref main',
  ])
})

test('dates and results of another shape, written by hand, can be seen and replaced', async ({
  page,
  kanban,
}) => {
  const [{ id }] = await kanban.create({ title: 'One', status: 'in_review' })
  await kanban.stop('SIGTERM')
  const board = JSON.parse(readBoardFile(kanban))
  Object.assign(board.tickets[id], {
    due: { quarter: 3 },
    not_before: 7,
    result: [1],
    refs: 'main',
    paused: 'yes',
  })
  kanban.write(BOARD_FILE, JSON.stringify(board))
  await kanban.start()
  const pane = await openTicket(page, 'KAN-1')
  await expect(pane).toContainText('Due{"quarter":3}')
  await expect(region(pane, 'Result')).toContainText('No result yet.')
  await button(pane, 'Change the due date').click()
  await pane.getByLabel('Due date').fill('2099-03-04')
  await page.keyboard.press('Enter')
  await expect(pane).toContainText('DueMar 4, 2099')
})
