import { test as base, expect } from '@playwright/test'
import { FaultyProxy } from './proxy.js'
import { Runs } from './runs.js'
import { Server } from './server.js'

export { expect }

/** Gives each page of a context the board's token, at whatever address it finds the board. */
export function logIn(context, { boardId, token }) {
  return context.addInitScript(
    (tokens) => {
      if (location.protocol === 'http:') localStorage.setItem('kanban:tokens', tokens)
    },
    JSON.stringify({ [boardId]: token }),
  )
}

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  kanban: async ({}, use) => {
    const server = new Server()
    await server.start()
    await use(server)
    await server.remove()
  },
  /** Another address of the board, at which replies can be held back or cut off. */
  relay: async ({ kanban }, use) => {
    const relay = new FaultyProxy()
    await relay.start(kanban.url)
    await use(relay)
    relay.stop()
  },
  runs: async ({ kanban }, use) => {
    const runs = new Runs(kanban)
    await use(runs)
    await runs.stop()
  },
  baseURL: ({ kanban }, use) => use(kanban.url),
  loggedIn: [true, { option: true }],
  context: async ({ context, kanban, loggedIn }, use) => {
    if (loggedIn) await logIn(context, kanban)
    const problems = []
    context.on('weberror', (error) => problems.push(error.error().message))
    context.on('console', (message) => {
      if (message.text().includes('Content Security Policy')) problems.push(message.text())
    })
    await use(context)
    expect(problems).toEqual([])
  },
})

/** The details of a long test, which only `./test.sh --all` runs. */
export const TOUR = { tag: '@tour' }

export const button = (scope, name) => scope.getByRole('button', { name, exact: true })
export const field = (scope, name) => scope.getByRole('textbox', { name, exact: true })
export const region = (scope, name) => scope.getByRole('region', { name, exact: true })
export const select = (scope, name) => scope.getByRole('combobox', { name, exact: true })
export const boardPane = (page) => region(page, 'Kanban pane')
export const ticketPane = (page) => region(page, 'Ticket pane')
export const viewTab = (page, name) =>
  page.getByRole('navigation', { name: 'Views' }).getByRole('button', { name })
export const cardButton = (scope, key) => scope.locator(`.kb-card-open[aria-label^="${key} "]`)
export const card = (page, key) => page.getByRole('article').filter({ has: cardButton(page, key) })

export function expectLane(page, label, keys) {
  return expect(region(page, label).locator('.kb-card .kb-key')).toHaveText(keys)
}

export async function openTicket(page, key) {
  await page.goto(`/#/ticket/${key}`)
  await expect(ticketPane(page).getByRole('heading', { name: key, exact: true })).toBeVisible()
  return ticketPane(page)
}

export async function runCommand(page, title) {
  await page.keyboard.press('ControlOrMeta+k')
  await select(page, 'Command or ticket').fill(title)
  await page.getByRole('option', { name: title }).first().click()
}

/** A point of an element, as fractions of its size. */
export async function pointOf(locator, x = 0.5, y = 0.5) {
  await expect(locator).toBeVisible()
  const box = await locator.boundingBox()
  return { x: box.x + box.width * x, y: box.y + box.height * y }
}

/** Picks a card up with the mouse and holds it over a point. */
export async function dragTo(page, key, { x, y }) {
  const start = await pointOf(card(page, key), 0.3)
  await page.mouse.move(start.x, start.y)
  await page.mouse.down()
  await page.mouse.move(start.x + 10, start.y, { steps: 2 })
  await expect(page.locator('[data-lifted]')).toBeVisible()
  await page.mouse.move(x, y, { steps: 6 })
}

/** Records the calls that a page makes from now on. */
export function recordCalls(page) {
  const calls = []
  page.on('request', (request) => {
    const name = request.url().split('/call/kanban::')[1]
    if (name) calls.push({ name, payload: request.postDataJSON() })
  })
  return calls
}

/** Runs `interfere` after the page has sent a call, and before the server gets it. */
export function beforeNextCall(page, name, interfere) {
  const pass = async (route) => {
    await interfere()
    await route.continue()
  }
  return page.route(`**/call/kanban::${name}`, pass, { times: 1 })
}
