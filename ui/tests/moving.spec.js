import {
  beforeNextCall,
  button,
  card,
  cardButton,
  dragTo,
  expect,
  expectLane,
  pointOf,
  recordCalls,
  region,
  test,
  ticketPane,
} from './support/fixtures.js'

test.beforeEach(({ kanban }) => kanban.create('One', 'Two', 'Three', { title: 'Four', status: 'todo' }))

const expectStored = (kanban, status, keys) => expect.poll(() => kanban.keysIn(status)).toEqual(keys)

test('a card is dragged between lanes and inside one, behind a placeholder', async ({ page, kanban }) => {
  await page.goto('/')
  const calls = recordCalls(page)
  await dragTo(page, 'KAN-1', await pointOf(card(page, 'KAN-4'), 0.5, 0.2))
  await expect(region(page, 'To do').locator('[data-placeholder]')).toBeVisible()
  await page.mouse.up()
  await expectLane(page, 'To do', ['KAN-1', 'KAN-4'])
  await expectStored(kanban, 'todo', ['KAN-1', 'KAN-4'])

  await dragTo(page, 'KAN-2', await pointOf(region(page, 'Backlog')))
  await page.mouse.up()
  await expectLane(page, 'Backlog', ['KAN-3', 'KAN-2'])
  await expectStored(kanban, 'backlog', ['KAN-3', 'KAN-2'])

  await dragTo(page, 'KAN-3', await pointOf(region(page, 'In review')))
  await page.mouse.up()
  await expectStored(kanban, 'in_review', ['KAN-3'])
  await expect(ticketPane(page)).toBeHidden()
  expect(calls.find(({ name }) => name === 'ticket::move').payload).toMatchObject({
    actor: 'user',
    ticket: 'summary',
  })
})

test('Escape, or a drop outside the lanes, moves nothing', async ({ page, kanban }) => {
  await page.goto('/')
  const calls = recordCalls(page)
  await dragTo(page, 'KAN-1', await pointOf(region(page, 'Done')))
  await page.keyboard.press('Escape')
  await page.mouse.up()
  await dragTo(page, 'KAN-2', { x: 600, y: 20 })
  await page.mouse.up()
  await expectLane(page, 'Backlog', ['KAN-1', 'KAN-2', 'KAN-3'])
  // Writes go out in order, so any stray one has arrived when this one has.
  await cardButton(page, 'KAN-4').press('Shift+ArrowRight')
  await expectStored(kanban, 'in_progress', ['KAN-4'])
  expect(calls.filter(({ name }) => name === 'ticket::move')).toHaveLength(1)
})

test('a move shows at once; refused, it is taken back with the reason', async ({ page, kanban }) => {
  await page.goto('/')
  await beforeNextCall(page, 'ticket::move', async () => {
    await expectLane(page, 'To do', ['KAN-2', 'KAN-4'])
    kanban.write('data/kanban/board.json', '{"tickets": ')
  })
  await cardButton(page, 'KAN-2').press('Shift+ArrowRight')
  await expect(page.getByRole('alert').filter({ hasText: 'KAN-2 was not moved' })).toContainText('board.json')
  await expectLane(page, 'Backlog', ['KAN-1', 'KAN-2', 'KAN-3'])
  await expect(cardButton(page, 'KAN-2')).toBeFocused()
})

test('the keyboard walks the board, moves cards and announces each move', async ({ page, kanban }) => {
  await page.goto('/')
  await expect(card(page, 'KAN-1')).toBeVisible()
  await page.keyboard.press('ArrowDown')
  await page.keyboard.press('ArrowDown')
  await expect(cardButton(page, 'KAN-2')).toBeFocused()
  await expect(card(page, 'KAN-2')).toHaveCSS('outline-style', 'solid')
  await page.keyboard.press('Shift+ArrowUp')
  await expectStored(kanban, 'backlog', ['KAN-2', 'KAN-1', 'KAN-3'])
  await page.keyboard.press('Shift+ArrowRight')
  await page.keyboard.press('Shift+ArrowDown')
  await expect(page.getByRole('status').filter({ hasText: 'moved' })).toHaveText(
    'KAN-2 moved to To do, position 2 of 2',
  )
  await expectStored(kanban, 'todo', ['KAN-4', 'KAN-2'])

  await page.keyboard.press('m')
  await button(page.getByRole('dialog'), 'Done').press('Enter')
  await expectStored(kanban, 'done', ['KAN-2'])
  await expect(cardButton(page, 'KAN-2')).toBeFocused()
  await page.keyboard.press('ArrowLeft')
  await page.keyboard.press('Space')
  await expect(ticketPane(page).getByRole('heading', { name: 'Four' })).toBeVisible()
})

test('the focus stays on a card that someone else moves', async ({ page, kanban }) => {
  await page.goto('/')
  await cardButton(page, 'KAN-2').focus()
  await kanban.call('ticket::move', { id: 'KAN-2', status: 'done' })
  await expectLane(page, 'Done', ['KAN-2'])
  await expect(cardButton(page, 'KAN-2')).toBeFocused()
})

test('a drop on a filtered board lands beside the card that it was dropped at', async ({ page, kanban }) => {
  await page.goto('/')
  await page.getByRole('searchbox').fill('r')
  await expectLane(page, 'Backlog', ['KAN-3'])
  await dragTo(page, 'KAN-4', await pointOf(card(page, 'KAN-3'), 0.5, 0.2))
  await page.mouse.up()
  await expectStored(kanban, 'backlog', ['KAN-1', 'KAN-2', 'KAN-4', 'KAN-3'])
})

test.describe('by touch', () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true })

  test('a held card is dragged in its lane and onto the tab of another', async ({ page, kanban }) => {
    await page.goto('/')
    const screen = await page.context().newCDPSession(page)
    const touch = (type, ...touchPoints) => screen.send('Input.dispatchTouchEvent', { type, touchPoints })
    const drag = async (key, to) => {
      await touch('touchStart', await pointOf(card(page, key), 0.3, 0.7))
      await expect(page.locator('[data-lifted]')).toBeVisible()
      await touch('touchMove', { x: to.x + 1, y: to.y })
      await touch('touchMove', to)
      await touch('touchEnd')
    }
    await drag('KAN-3', await pointOf(card(page, 'KAN-1'), 0.5, 0.2))
    await expectStored(kanban, 'backlog', ['KAN-3', 'KAN-1', 'KAN-2'])
    await drag('KAN-1', await pointOf(page.getByRole('button', { name: 'To do 1' })))
    await expectStored(kanban, 'todo', ['KAN-1', 'KAN-4'])
    await drag('KAN-2', await pointOf(page.getByRole('button', { name: 'Done 0' })))
    await expectStored(kanban, 'done', ['KAN-2'])
  })

  test('taps move a card and open it', async ({ page, kanban }) => {
    await page.goto('/')
    await button(card(page, 'KAN-1'), 'Move').tap()
    await button(page, 'To the bottom').tap()
    await expectStored(kanban, 'backlog', ['KAN-2', 'KAN-3', 'KAN-1'])
    await cardButton(page, 'KAN-2').tap()
    await expect(page.getByRole('heading', { name: 'Two' })).toBeVisible()
  })
})
