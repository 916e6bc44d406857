import { seriousFindings, seriousFindingsInBothThemes } from './support/axe.js'
import { called, drawInChat } from './support/chat.js'
import {
  button,
  cardButton,
  expect,
  field,
  openTicket,
  region,
  select,
  TOUR,
  test,
  viewTab,
} from './support/fixtures.js'
import { addCanceledColumn, seedStuck } from './support/plans.js'
import { seedTeam } from './support/team.js'

for (const [where, width, findings] of [
  ['in either theme', 1440, seriousFindingsInBothThemes],
  ['on a phone', 360, seriousFindings],
]) {
  const scan = async (page, ready) => {
    await expect(ready).toBeVisible()
    expect.soft(await findings(page)).toEqual([])
  }

  test(`axe finds nothing serious ${where}`, TOUR, async ({ page, kanban }) => {
    await seedTeam(kanban)
    await page.setViewportSize({ width, height: 1400 })
    const dialog = page.getByRole('dialog')

    const pane = await openTicket(page, 'KAN-3')
    await scan(page, field(pane, 'Your answer'))
    await select(pane, 'Add a blocker').click()
    await scan(page, pane.getByRole('listbox'))
    await button(pane, 'Delete ticket').click()
    await scan(page, dialog)
    await page.keyboard.press('Escape')
    await button(page, 'close panel').click()
    await scan(page, cardButton(page, 'KAN-9'))
    for (const [keys, ready] of [
      ['m', dialog],
      ['c', dialog],
      ['?', dialog],
      ['ControlOrMeta+k', dialog.getByRole('listbox')],
    ]) {
      await cardButton(page, 'KAN-9').press(keys)
      await scan(page, ready)
      await page.keyboard.press('Escape')
    }
    for (const [view, heading] of [
      ['Needs you', 'Stalled'],
      ['Activity', 'Earlier'],
      ['Deleted', 'Deleted tickets'],
    ]) {
      await viewTab(page, view).click()
      await scan(page, region(page, heading))
    }
    await viewTab(page, 'Needs you').click()
    await button(page, 'Send back KAN-5').click()
    await scan(page, dialog.getByRole('checkbox').first())
    await page.keyboard.press('Escape')
    await button(page, 'Settings').click()
    await scan(page, field(dialog, 'Key prefix'))

    await drawInChat(page, [
      await called(kanban, 'ticket::get', { id: 'KAN-3' }),
      await called(kanban, 'board::get'),
      await called(kanban, 'decision::list'),
      { view: await kanban.call('mention::get', { id: 'KAN-6' }) },
    ])
    await scan(page, page.getByRole('table'))
  })

  test(`nor in the means of steering, ${where}`, TOUR, async ({ page, kanban }) => {
    await seedStuck(kanban)
    await addCanceledColumn(kanban, { todo: 2 })
    await kanban.create({ title: 'Held', status: 'in_progress', due: '2020-01-02' })
    await kanban.call('ticket::claim', { id: 'KAN-10', actor: 'ada' })
    await kanban.call('ticket::update', {
      id: 'KAN-10',
      blocked_by: ['KAN-3'],
      result: 'Half',
      refs: ['https://example.com/1'],
      comment: 'Stop',
    })
    await page.setViewportSize({ width, height: 1400 })
    await page.goto('/#/?view=inbox')
    await scan(page, region(page, 'Stuck'))
    const pane = await openTicket(page, 'KAN-10')
    await button(pane, 'Edit comment').click()
    await button(pane, 'Set a start').click()
    await scan(page, region(pane, 'Not yet heard by ada'))
    await button(pane, 'Brief').click()
    await scan(page, region(page, 'Builds on'))
    await page.keyboard.press('Escape')
    await button(pane, 'Cancel ticket').click()
    await scan(page, field(page, 'Reason'))
  })
}
