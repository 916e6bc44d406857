// Nothing that is typed or pasted is garbled or ignored.
import {
  beforeNextCall,
  button,
  card,
  dragTo,
  expect,
  expectLane,
  field,
  openTicket,
  pointOf,
  select,
  TOUR,
  test,
} from './support/fixtures.js'

function paste(target) {
  return target.evaluate((element) => {
    const clipboardData = new DataTransfer()
    clipboardData.items.add(new File(['words'], 'log.txt'))
    element.dispatchEvent(new ClipboardEvent('paste', { bubbles: true, cancelable: true, clipboardData }))
  })
}

test('a pasted file is named where it was pasted, in a new ticket and in a reason', async ({
  page,
  kanban,
}) => {
  await page.goto('/#/?dialog=new-ticket')
  await field(page, 'Title').fill('Broken')
  await select(page, 'Status').selectOption('in_review')
  await field(page, 'Description').fill('See')
  await paste(field(page, 'Description'))
  await page.keyboard.type('here')
  await button(page, 'Create ticket').click()
  await expect(button(page, 'Download log.txt')).toHaveCount(2)

  await button(page, 'Send back KAN-1').click()
  const reason = field(page, 'Reason')
  await reason.fill('Still')
  await beforeNextCall(page, 'attachment::add', async () => {
    await page.keyboard.type('fai.')
    await page.keyboard.press('ArrowLeft')
    await page.keyboard.press('ControlOrMeta+Enter')
  })
  await paste(reason)
  await expect(reason).toHaveValue(/attachment:/)
  await page.keyboard.type('ls')
  await page.keyboard.press('ControlOrMeta+Enter')
  await expect(reason).toBeHidden()
  const { description, comments, attachments } = await kanban.get('KAN-1')
  expect(description).toBe(`See [log.txt](attachment:${attachments[0].id}) here`)
  expect(comments.map(({ body }) => body)).toEqual([
    expect.stringContaining(`Still [log.txt](attachment:${attachments.at(-1).id}) fails.`),
  ])
})

test('a duplicate’s key counts without Enter, and words that pick nothing stop the dialog', async ({
  page,
  kanban,
}) => {
  await kanban.configure({ columns: ['backlog', 'done', 'canceled'] })
  await kanban.create('Original', 'Twin', { title: 'Child', parent_id: 'KAN-2' })
  await button(await openTicket(page, 'KAN-2'), 'Cancel ticket').click()
  await select(page, 'It is a duplicate of…').fill('Orig')
  await button(page, 'Cancel KAN-2').click()
  await expect(page.getByRole('alert')).toContainText('Pick a ticket for “Orig”')
  await select(page, 'It is a duplicate of…').fill('KAN-1')
  await button(page, 'Cancel KAN-2').click()
  await expect.poll(() => kanban.get('KAN-3')).toMatchObject({ status: 'backlog', parent_key: 'KAN-1' })
})

test(
  'a long thread keeps a reply’s draft, the place on Back, and the field in view',
  TOUR,
  async ({ page, kanban }) => {
    const say = (...bodies) =>
      kanban.call('batch', {
        calls: bodies.map((body) => ({ function: 'comment::create', args: { ticket_id: 'KAN-1', body } })),
      })
    await kanban.create('One', 'Two')
    await say('Old question, see KAN-2')
    const pane = await openTicket(page, 'KAN-1')
    await button(pane, 'Reply').click()
    await page.keyboard.type('Half an answer')
    await say(...Array.from({ length: 65 }, (_, at) => `Note ${at}, see KAN-2`))
    page.on('dialog', (dialog) => dialog.accept())
    await page.reload()
    await button(pane, 'Go to it').click()
    await expect(field(pane, 'Reply')).toBeFocused()
    await expect(field(pane, 'Reply')).toHaveValue('Half an answer')

    await button(pane, 'Show earlier (6)').click()
    const note = pane.getByText('Note 30,')
    await note.scrollIntoViewIfNeeded()
    const place = await note.boundingBox()
    await note.getByRole('link').click()
    await expect(pane.getByRole('heading', { name: 'Two' })).toBeVisible()
    await page.goBack()
    expect(await note.boundingBox()).toEqual(place)

    await field(pane, 'Comment').fill('Typing')
    await say('A long line\n\n'.repeat(60))
    await expect(pane.getByText('A long line')).toHaveCount(60)
    await expect(field(pane, 'Comment')).toBeInViewport()
  },
)

test('under a search a card moves for good, and the list counts what it shows', async ({ page, kanban }) => {
  await kanban.create('Hidden', 'Named', 'After KAN-2', { title: 'Finished', status: 'done' })
  await page.goto('/#/?query=KAN-2')
  await dragTo(page, 'KAN-2', await pointOf(card(page, 'KAN-3'), 0.5, 0.95))
  const refetched = page.waitForResponse('**/kanban::ticket::list')
  await page.mouse.up()
  await refetched
  await card(page, 'KAN-3').hover()
  await button(card(page, 'KAN-3'), 'Move').click()
  await expectLane(page, 'Backlog', ['KAN-3', 'KAN-2'])
  await button(page, 'To the top').click()
  await expect.poll(() => kanban.keysIn('backlog')).toEqual(['KAN-3', 'KAN-1', 'KAN-2'])
  await page.goto('/#/?view=list&status=done')
  await expect(page.getByText('1 matching ticket · KAN')).toBeVisible()
})

test('each tab keeps the column of its new ticket', TOUR, async ({ page, context, kanban }) => {
  await kanban.create('One')
  const other = await context.newPage()
  await Promise.all([page.goto('/'), other.goto('/')])
  await button(page, 'New ticket in To do').click()
  await button(other, 'New ticket in Done').click()
  await field(other, 'Title').fill('Shared')
  await expect(field(page, 'Title')).toHaveValue('Shared')
  await expect(select(other, 'Status')).toHaveValue('done')
  await button(page, 'Create ticket').click()
  await expect.poll(() => kanban.keysIn('todo')).toEqual(['KAN-2'])
})

test('the brief and the graph show all that holds a parent, from the start', async ({ page, kanban }) => {
  const child = (title, blocked_by) => ({ title, parent_id: 'KAN-2', blocked_by })
  await kanban.create(
    'Sign the contract with the payment provider',
    { title: 'Epic', priority: 'high', paused: true, due: '2020-03-01', blocked_by: ['KAN-1'] },
    child('First'),
    ...[...'ABCDEFG'].map((title) => child(title, ['KAN-3'])),
  )
  const pane = await openTicket(page, 'KAN-2')
  await pane.locator('.kb-graph').evaluate((graph) => graph.scrollIntoView())
  const title = pane.locator('.kb-graph').getByText('Sign the contract')
  await expect(title).toBeInViewport({ ratio: 1 })
  expect(await title.evaluate(({ scrollHeight, clientHeight }) => scrollHeight - clientHeight)).toBe(0)
  await button(pane, 'Brief').click()
  await expect(page.getByRole('dialog').getByRole('definition')).toHaveText([
    'Backlog',
    'Paused · Blocked by KAN-1',
    'High',
    'Mar 1, 2020 (overdue)',
  ])
})
