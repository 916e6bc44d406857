import { expect } from '@playwright/test'
import axe from 'axe-core'

const COLOUR_RULES = ['color-contrast', 'link-in-text-block']

export async function seriousFindings(page, runOnly) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source)
  return page.evaluate(async (runOnly) => {
    const { violations } = await window.axe.run({
      resultTypes: ['violations'],
      selectors: false,
      ...(runOnly && { runOnly }),
    })
    return violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`))
  }, runOnly)
}

async function switchTheme(page, colorScheme) {
  await page.emulateMedia({ colorScheme })
  await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme)
}

/** The dark theme differs only in its colours, so the other rules need no second run. */
export async function seriousFindingsInBothThemes(page) {
  const light = await seriousFindings(page)
  await switchTheme(page, 'dark')
  const dark = await seriousFindings(page, COLOUR_RULES)
  await switchTheme(page, 'light')
  return [...light, ...dark]
}
