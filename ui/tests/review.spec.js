import {
  beforeNextCall,
  button,
  expect,
  field,
  openTicket,
  recordCalls,
  region,
  TOUR,
  test,
} from './support/fixtures.js'

const handIn = (kanban) =>
  kanban.call('ticket::update', { id: 'KAN-1', actor: 'ada', check: ['AC-1', 'AC-2'] })

test.beforeEach(async ({ kanban }) => {
  await kanban.create({ title: 'One', status: 'todo', acceptance: ['Builds', 'Ships'] })
  await kanban.call('ticket::claim', { actor: 'ada' })
  await handIn(kanban)
})

test('work is sent back from Needs you, returns, and is accepted, each in one write', async ({
  page,
  kanban,
}) => {
  await page.goto('/#/?view=inbox')
  const calls = recordCalls(page)
  await button(page, 'Send back KAN-1').click()
  const dialog = page.getByRole('dialog')
  await dialog.getByRole('checkbox', { name: 'Ships' }).check()
  await button(dialog, 'Send back').click()
  await expect(dialog.getByRole('alert')).toHaveText('Say what has to change.')
  await field(dialog, 'Reason').fill('The package is empty.')
  await page.keyboard.press('ControlOrMeta+Enter')
  await expect(dialog).toBeHidden()
  const ticket = await kanban.get('KAN-1')
  expect(ticket).toMatchObject({
    status: 'in_progress',
    assignee: 'ada',
    acceptance: [{ done: true }, { done: false }],
  })
  expect(ticket.comments.at(-1).body).toBe('**Sent back:** The package is empty.\n\n- Not met: AC-2 Ships')

  await expect(region(page, 'In review')).toBeHidden()
  await handIn(kanban)
  await button(page, 'Accept KAN-1').click()
  await expect.poll(() => kanban.keysIn('done')).toEqual(['KAN-1'])
  expect(calls.filter(({ payload }) => payload.actor || payload.author)).toHaveLength(2)
})

test(
  'work sent back from its ticket with no failed condition returns too',
  TOUR,
  async ({ page, kanban }) => {
    const pane = await openTicket(page, 'KAN-1')
    await button(pane, 'Send back KAN-1').click()
    await field(page, 'Reason').fill('Tidy up.')
    await button(page.getByRole('dialog'), 'Send back').click()
    await expect(button(pane, 'Accept KAN-1')).toBeHidden()
    await handIn(kanban)
    await button(pane, 'Accept KAN-1').click()
    await expect.poll(() => kanban.keysIn('done')).toEqual(['KAN-1'])
  },
)

test('a verdict on work that has left review changes nothing, and its reason is kept', async ({
  page,
  kanban,
}) => {
  const pane = await openTicket(page, 'KAN-1')
  await button(pane, 'Send back KAN-1').click()
  await field(page, 'Reason').fill('A long thought')
  await beforeNextCall(page, 'ticket::reject', () =>
    kanban.call('ticket::move', { id: 'KAN-1', status: 'done' }),
  )
  await button(page.getByRole('dialog'), 'Send back').click()
  await button(page, 'Keep as an unsent comment').click()
  await expect(field(pane, 'Comment')).toHaveValue('A long thought')
  expect(await kanban.keysIn('done')).toEqual(['KAN-1'])
})

test('work that is taken back as it is accepted stays open, and the page says so', async ({
  page,
  kanban,
}) => {
  await page.goto('/#/?view=inbox')
  await beforeNextCall(page, 'ticket::accept', () =>
    kanban.call('ticket::move', { id: 'KAN-1', status: 'in_progress', actor: 'ada' }),
  )
  await button(page, 'Accept KAN-1').click()
  await expect(region(page, 'In review')).toBeHidden()
  await expect(page.getByRole('alert')).toContainText('KAN-1 was not accepted. ada moved it')
  expect(await kanban.keysIn('in_progress')).toEqual(['KAN-1'])
})
