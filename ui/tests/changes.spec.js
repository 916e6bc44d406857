import { seriousFindingsInBothThemes } from './support/axe.js'
import {
  button,
  expect,
  field,
  openTicket,
  recordCalls,
  region,
  TOUR,
  test,
  viewTab,
} from './support/fixtures.js'

const AGENT = `if [ -e $KANBAN_TICKET.py ]; then sed -i.old s/eval/parse/ $KANBAN_TICKET.py; rm *.old
else printf 'import ast\\nx = eval(text)\\ny = 2\\n' > $KANBAN_TICKET.py; fi
git add .; git commit -qm Work; hand_in`

test(
  'remarks outlast a reload, and stand beside the fix in the next round',
  TOUR,
  async ({ page, kanban, runs }) => {
    await kanban.create({ title: 'One', status: 'todo' })
    await runs.finish(AGENT)
    const changes = region(await openTicket(page, 'KAN-1'), 'Changes')
    await changes.getByRole('cell', { name: 'x = eval(text)' }).dblclick({ position: { x: 12, y: 8 } })
    await page.keyboard.type('No eval here')
    const number = (line) => changes.getByRole('cell', { name: line, exact: true })
    await number('1').dragTo(number('2'))
    await field(changes, 'Remark on lines 1–2').fill('Explain these')
    await page.reload()
    await expect(field(changes, 'Remark on line 2')).toHaveValue('No eval here')
    expect(await seriousFindingsInBothThemes(page)).toEqual([])

    await button(changes, 'Send back KAN-1').click()
    await button(page.getByRole('dialog'), 'Send back').click()
    await expect(page.getByRole('dialog')).toBeHidden()
    expect((await kanban.get('KAN-1')).comments.at(-1).remarks.map(({ code }) => code)).toEqual([
      'x = eval(text)',
      'import ast\nx = eval(text)',
    ])
    await runs.finish(AGENT)
    await expect(changes).toContainText('+1 −1 in 1 file since the last verdict')
    await expect(changes.getByRole('row', { name: 'No eval here' })).toContainText('Changed')
  },
)

test(
  'Review all goes by keys, blockers first, and only on the head that is shown',
  TOUR,
  async ({ page, kanban, runs }) => {
    await kanban.create({ title: 'Lower', status: 'todo', acceptance: ['It parses'] })
    await kanban.create({ title: 'Upper', status: 'todo', blocked_by: ['KAN-1'] })
    await runs.finish(AGENT)
    await kanban.call('ticket::move', { id: 'KAN-2', status: 'in_review', index: 0 })
    await page.goto('/')
    await viewTab(page, 'Needs you').click()
    await button(page, 'Review all').click()
    const calls = recordCalls(page)
    const sheet = page.getByRole('dialog', { name: /^Review/ })
    await expect(sheet).toContainText('KAN-1.py')
    await expect(button(sheet, 'Accept')).toBeEnabled()
    await page.keyboard.press('a')
    await button(page, 'Accept anyway').click()

    await expect(sheet).toContainText('KAN-2.py')
    await expect.poll(async () => (await kanban.get('KAN-1')).status).toBe('done')
    runs.git('branch -f other kanban/KAN-2')
    const moved = runs.git(`commit-tree -p other -m More ${runs.git('rev-parse main^{tree}')}`)
    runs.git(`update-ref refs/heads/kanban/KAN-2 ${moved}`)
    runs.start(AGENT)
    await expect(sheet).toContainText('The work has changed while you were reading')
    await expect(sheet).toContainText('KAN-2.py')
    await expect(button(sheet, 'Accept')).toBeDisabled()
    await button(sheet, 'Show the new version').click()
    await expect(button(sheet, 'Send back')).toBeEnabled()
    await page.keyboard.press('b')
    await field(page, 'Reason').fill('Where is it?')
    await page.keyboard.press('Control+Enter')
    await expect(sheet).toContainText('1 accepted, 1 sent back, 0 skipped.')
    expect(calls.find(({ name }) => name === 'ticket::reject').payload.head).toBe(moved)
  },
)
