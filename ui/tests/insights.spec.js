import { seriousFindings } from './support/axe.js'
import { expect, region, select, TOUR, test, ticketPane, viewTab } from './support/fixtures.js'
import { seedHistory } from './support/history.js'

const TICKETS = [
  { title: 'Quick', assignee: 'ada', labels: ['bug'], hours: [30, 28, 25] },
  { title: 'Slow', assignee: 'bob', hours: [400, 360, 240] },
  { title: 'Middling', assignee: 'ada', hours: [100, 60, 50] },
  { title: 'Stuck', assignee: 'bob', hours: [300, 240] },
  { title: 'Waiting its turn', hours: [10] },
]

async function rowsOf(page, chart) {
  await region(page, chart).getByText('Show as a table').click()
  return region(page, chart).locator('tbody tr')
}

test('the insights show each figure as a chart and as text, and a point opens its ticket', async ({
  page,
  kanban,
}) => {
  await seedHistory(kanban, TICKETS)
  await page.goto('/')
  await viewTab(page, 'Insights').click()
  const headline = page.locator('.kb-headline')
  await expect(headline).toContainText('Done 3 In progress 1 Median cycle time 10 h 85% within 5 d')
  await expect(region(page, 'Cumulative flow').getByRole('img')).toHaveAccessibleName(
    /To do 1, In progress 1, .*Done 3/,
  )
  await expect(await rowsOf(page, 'Throughput')).toHaveCount(30)
  await expect(await rowsOf(page, 'Cycle time')).toHaveText([
    /Quick.*3 h5 h/,
    /Middling.*10 h2.1 d/,
    /Slow.*5 d6.7 d/,
  ])
  await expect(await rowsOf(page, 'Aging work')).toHaveText([/StuckIn progressbob10 d/])
  await expect(region(page, 'By actor').locator('tbody tr')).toHaveText([/ada20/, /bob10/])

  await select(page, 'Period').selectOption('7')
  await expect(headline).toContainText('Done 2')
  await select(page, 'Filter by label').selectOption('bug')
  await page.reload()
  await expect(headline).toContainText('Done 1 In progress 0')
  await region(page, 'Cycle time').locator('circle').click()
  await expect(ticketPane(page).getByRole('heading', { name: 'Quick' })).toBeVisible()
  await kanban.call('ticket::move', { id: 'KAN-1', status: 'in_progress' })
  await expect(headline).toContainText('Done 0 In progress 1')
})

test('an empty board has nothing to measure', async ({ page }) => {
  await page.goto('/#/?view=insights')
  await expect(page.getByRole('heading', { name: 'Nothing to measure' })).toBeVisible()
})

for (const [colorScheme, width] of [
  ['light', 1440],
  ['dark', 360],
]) {
  test(
    `axe passes the insights and the list in the ${colorScheme} theme at ${width} px`,
    TOUR,
    async ({ page, kanban }) => {
      await seedHistory(kanban, TICKETS)
      await page.emulateMedia({ colorScheme })
      await page.setViewportSize({ width, height: 1400 })
      await page.goto('/#/?view=insights&group=parent')
      await expect(await rowsOf(page, 'Cycle time')).toHaveCount(3)
      expect(await seriousFindings(page)).toEqual([])
      await viewTab(page, 'List').click()
      await page.getByRole('checkbox', { name: 'Select KAN-1' }).click()
      expect(await seriousFindings(page)).toEqual([])
      await page.keyboard.press('e')
      await expect(page.getByRole('dialog')).toBeVisible()
      expect(await seriousFindings(page)).toEqual([])
    },
  )
}
