import { seriousFindingsInBothThemes } from './support/axe.js'
import {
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

const AGENT = 'commit $KANBAN_TICKET.txt; hand_in'

test(
  'accepted work lands once the edit in its way has gone, and can be reverted',
  TOUR,
  async ({ page, kanban, runs }) => {
    await kanban.create({ title: 'One', status: 'todo' })
    await runs.finish(AGENT, '--check', 'true')
    const { head } = (await kanban.get('KAN-1')).work
    kanban.write('KAN-1.txt', 'Mine')
    const pane = await openTicket(page, 'KAN-1')
    await viewTab(page, 'Needs you').click()
    await expect(region(page, 'In review')).toContainText('+1 −0 in 1 file check passed merges cleanly')

    const calls = recordCalls(page)
    await button(pane, 'Accept KAN-1').dblclick()
    await expect(region(page, 'Landing')).toContainText('It would overwrite KAN-1.txt')
    expect(calls.filter(({ name }) => name === 'ticket::accept').map(({ payload }) => payload.head)).toEqual([
      head,
    ])
    await expect(button(pane, 'Accept KAN-1')).toBeHidden()
    expect(await seriousFindingsInBothThemes(page)).toEqual([])

    runs.git('clean -f KAN-1.txt')
    await expect(region(pane, 'Work')).toContainText('Landed')
    await button(pane, 'Revert…').click()
    await page.getByRole('dialog').getByLabel('Reason').fill('Too slow')
    await button(page.getByRole('dialog'), 'Revert').dblclick()
    await expect(pane).toContainText('has taken its work out of the base again')
    expect(runs.git('log --format=%s main')).toBe('Revert "One"\nOne\nStart')
  },
)

test('a card that is moved to done offers to land it', async ({ page, kanban, runs }) => {
  await kanban.create({ title: 'One', status: 'todo' })
  await runs.finish(AGENT)
  await page.goto('/')
  await card(page, 'KAN-1').getByRole('button').first().press('Shift+ArrowRight')
  await expect(card(page, 'KAN-1')).toContainText('Not in the base')
  await button(page, 'Land it').click()
  await expect(card(page, 'KAN-1')).toContainText('Landed')
  expect(runs.git('log --format=%s main')).toBe('One\nStart')
})
