import { seriousFindingsInBothThemes } from './support/axe.js'
import {
  beforeNextCall,
  button,
  card,
  expect,
  openTicket,
  recordCalls,
  region,
  TOUR,
  test,
  viewTab,
} from './support/fixtures.js'
import { BOARD_FILE, readBoardFile } from './support/plans.js'

const attempts = (pane) => pane.getByRole('list', { name: 'Attempts' }).getByRole('listitem')

/** The branch shifts the screen when it appears, and a click in that moment is ignored. */
const expectBranch = (scope) => expect(region(scope, 'Result')).toContainText('kanban/KAN-1')

test('a running agent shows as that, and a double click on Stop stops it once', async ({
  page,
  kanban,
  runs,
}) => {
  await kanban.create({ title: 'One', status: 'todo' }, { title: 'Two', status: 'todo' })
  await kanban.call('ticket::claim', { id: 'KAN-2', actor: 'run-7', lease_seconds: 90 })
  const pane = await openTicket(page, 'KAN-1')
  await expect(region(pane, 'Work')).toBeHidden()
  await expect(card(page, 'KAN-2')).not.toContainText('Agent running')
  // A run would take that claim for one of an earlier release, and carry on with it.
  await kanban.call('ticket::delete', { id: 'KAN-2' })
  runs.start('sleep 300')
  await expect(card(page, 'KAN-1')).toContainText('Agent running')
  await expect(pane).toContainText('held while its agent runs')
  await expect(attempts(pane)).toHaveText([/^Running.*agent\.sh as run-1/])

  await expectBranch(pane)
  const calls = recordCalls(page)
  await button(pane, 'Stop').dblclick()
  await expect(attempts(pane)).toHaveText([/^Stopped.*took \d+s/])
  await expect(card(page, 'KAN-1')).toContainText('Paused')
  await expect(page.getByText('Agent running')).toHaveCount(0)
  expect(calls.filter(({ name }) => name === 'attempt::stop')).toHaveLength(1)
})

test('a stack shows its commits and sizes, and what goes stale cannot be accepted', async ({
  page,
  kanban,
  runs,
}) => {
  await kanban.create(
    { title: 'Below', status: 'todo' },
    { title: 'Above', status: 'todo', blocked_by: ['KAN-1'] },
    { title: 'Idle', status: 'todo' },
  )
  await runs.finish('[ $KANBAN_TICKET = KAN-3 ] || commit $KANBAN_TICKET.txt; hand_in')
  const { branch, head, stands_on } = (await kanban.get('KAN-2')).work
  const pane = await openTicket(page, 'KAN-2')
  await expect(card(page, 'KAN-2')).toContainText('+1 −0')
  await expect(card(page, 'KAN-3')).toContainText('No change')
  const work = region(pane, 'Work')
  await expect(work.getByRole('definition')).toHaveText([
    branch,
    'main',
    head.slice(0, 10),
    `KAN-1 at ${stands_on[0].commit.slice(0, 10)}`,
    '+1 −0 in 1 file',
  ])
  await expect(pane).toContainText(`pinned the commit ${head.slice(0, 10)}`)
  await expect(button(pane, 'Accept KAN-2')).toBeVisible()

  await kanban.call('ticket::reject', { id: 'KAN-1', comment: 'Again' })
  await expect(pane).toContainText('Stale, so it cannot be accepted')
  await expect(pane).toContainText('found that the work it stands on has changed')
  await expect(button(pane, 'Accept KAN-2')).toBeHidden()
  await expect(button(pane, 'Send back KAN-2')).toBeVisible()
  await viewTab(page, 'List').click()
  await expect(page.getByRole('row', { name: 'Above' })).toContainText('Stale')
  await viewTab(page, 'Needs you').click()
  await expect(region(page, 'Stale').getByRole('listitem')).toHaveText([/KAN-2.*built on KAN-1/])
  await expect(region(page, 'In review').locator('.kb-line')).toHaveText([/KAN-3.*No change/])
  expect(await seriousFindingsInBothThemes(page)).toEqual([])
})

test('a hand-in whose agent is still there takes no verdict', async ({ page, kanban, runs }) => {
  await kanban.create({ title: 'One', status: 'todo' })
  const pane = await openTicket(page, 'KAN-1')
  runs.start('commit one.txt; hand_in; sleep 300', '--linger', '5m')
  await expect(pane).toContainText('Its agent has not gone')
  await expect(pane.getByRole('button', { name: /^(Accept|Send back)/ })).toHaveCount(0)
  await runs.stop()
  await button(pane, 'Accept KAN-1').click()
  await expect(card(page, 'KAN-1')).toContainText('Landed')
  await expect(pane).toContainText(`found it in the base, at ${runs.git('rev-parse main').slice(0, 10)}`)
})

test('failed attempts are listed, with the time of the next', TOUR, async ({ page, kanban, runs }) => {
  await kanban.create({ title: 'One', status: 'todo' })
  const pane = await openTicket(page, 'KAN-1')
  await runs.finish('exit 3', '--attempts', '5', '--pause', '0.01')
  await expect(card(page, 'KAN-1')).toContainText('Failed')
  await expect(attempts(pane)).toHaveCount(3)
  await button(pane, 'Show 2 earlier attempts').click()
  await expect(attempts(pane)).toHaveCount(5)
  await expect(attempts(pane).first()).toContainText(
    (await kanban.call('attempt::list', { ticket_id: 'KAN-1' })).attempts[4].summary,
  )

  await kanban.create({ title: 'Two', status: 'todo' })
  runs.start('exit 3', '--pause', '4m')
  await expect(region(await openTicket(page, 'KAN-2'), 'Work')).toContainText(/Next try.*in 4m/)
})

test(
  'a Stop whose reply is lost counts, and one that comes too late says so',
  TOUR,
  async ({ page, kanban, relay, runs }) => {
    await kanban.create({ title: 'One', status: 'todo' })
    runs.start('sleep 300')
    await page.goto(`${relay.url}/#/ticket/KAN-1`)
    await expectBranch(page)
    relay.drop('attempt::stop')
    await button(page, 'Stop').click()
    await expect(attempts(page)).toHaveText([/^Stopped/])
    await expect(page.getByRole('alert')).toHaveCount(0)

    relay.mend()
    await button(page, 'Unpause').click()
    await beforeNextCall(page, 'attempt::stop', () => runs.stop())
    await button(page, 'Stop').click()
    await expect(page.getByRole('alert')).toContainText('KAN-1 was not stopped.')
  },
)

test(
  'a field of the file’s own that is named work is not drawn as a run’s',
  TOUR,
  async ({ page, kanban }) => {
    const foreign = ['by hand', { branch: { of: 'sales' } }, { stands_on: [null] }]
    await kanban.create(...foreign.map(() => 'Odd'))
    await kanban.stop('SIGTERM')
    const board = JSON.parse(readBoardFile(kanban))
    for (const [at, ticket] of Object.values(board.tickets).entries()) ticket.work = foreign[at]
    kanban.write(BOARD_FILE, JSON.stringify(board))
    await kanban.start()
    for (const key of ['KAN-1', 'KAN-2', 'KAN-3'])
      await expect(region(await openTicket(page, key), 'Work')).toBeHidden()
  },
)
