import { seriousFindingsInBothThemes } from './support/axe.js'
import { button, card, expect, field, TOUR, test, ticketPane } from './support/fixtures.js'
import { Server } from './support/server.js'

test.use({ loggedIn: false })

test.beforeEach(({ kanban }) => kanban.create('One'))

const linkTo = (kanban, ...ticket) => kanban.run('open', ...ticket).match(/http:\S+/)[0]
const loginScreen = (page) => page.getByRole('heading', { name: 'Log in to this board' })

test('a link logs in, leaves no code behind, and the login outlasts a restart', async ({
  page,
  context,
  kanban,
}) => {
  const link = linkTo(kanban, 'KAN-1')
  await page.goto(link)
  await expect(ticketPane(page).getByRole('heading', { name: 'One' })).toBeVisible()
  await expect(page).toHaveURL(`${kanban.url}/#/ticket/KAN-1`)
  expect(await context.cookies()).toEqual([])
  await page.goBack()
  await expect(page).toHaveURL('about:blank')

  await page.goto(link)
  await expect(card(page, 'KAN-1')).toBeVisible()
  await kanban.stop('SIGTERM')
  await kanban.start()
  await kanban.create('Two')
  await expect(card(page, 'KAN-2')).toBeVisible()
})

test('a used link says what to run, and a new one works when pasted into that tab', async ({
  page,
  kanban,
  request,
}) => {
  const used = linkTo(kanban)
  await request.post('/login', { data: { code: used.split('login=')[1] } })
  await page.goto(used)
  await expect(page.getByRole('alert')).toContainText('That link has been used')
  await expect(page.getByRole('main')).toContainText('kanban open')
  expect(await seriousFindingsInBothThemes(page)).toEqual([])

  await page.goto(linkTo(kanban))
  await expect(card(page, 'KAN-1')).toBeVisible()
  await expect(page).toHaveURL(`${kanban.url}/#/`)
})

test(
  'a refused login loses no draft, and comes alive when another tab logs in',
  TOUR,
  async ({ page, context, kanban }) => {
    await page.goto(linkTo(kanban, 'KAN-1'))
    await field(page, 'Comment').fill('Half a thought')
    const other = await context.newPage()
    await other.goto('/host/icon.svg')
    await other.evaluate(
      (board) => localStorage.setItem('kanban:tokens', JSON.stringify({ [board]: 'outdated' })),
      kanban.boardId,
    )
    await expect(loginScreen(page)).toBeVisible()

    await other.goto(linkTo(kanban))
    await expect(card(other, 'KAN-1')).toBeVisible()
    await expect(field(page, 'Comment')).toHaveValue('Half a thought')
    await button(page, 'Send').click()
    await expect
      .poll(async () => (await kanban.get('KAN-1')).comments)
      .toMatchObject([{ body: 'Half a thought', author: 'user' }])
  },
)

test('another project’s board that takes the port is sent no token', async ({ page, context, kanban }) => {
  await page.goto(linkTo(kanban))
  const second = await context.newPage()
  await second.goto('/')
  await expect(card(second, 'KAN-1')).toBeVisible()
  await kanban.stop('SIGTERM')
  for (const tab of [page, second]) await expect(tab.getByRole('img', { name: 'Offline' })).toBeVisible()

  const sent = []
  context.on('request', (request) => sent.push(request.headers().authorization))
  const stranger = new Server()
  stranger.url = kanban.url
  try {
    await stranger.start()
    for (const tab of [page, second]) await expect(loginScreen(tab)).toBeVisible()
    expect(new Set(sent)).toEqual(new Set([undefined]))
  } finally {
    await stranger.remove()
  }

  await kanban.start()
  for (const tab of [page, second]) await expect(card(tab, 'KAN-1')).toBeVisible()
  expect(sent).toContain(kanban.authorization.authorization)
})
