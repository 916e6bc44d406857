import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { seriousFindingsInBothThemes } from './support/axe.js'
import { button, expect, region, test, viewTab } from './support/fixtures.js'

const listed = (kanban) => kanban.call('runner::list')

test('the owner starts, pauses and stops the configured run, and the inbox then tells of it', async ({
  page,
  kanban,
  runs,
}) => {
  kanban.write('agent.sh', '#!/bin/sh\nexec sleep 300\n')
  chmodSync(join(kanban.root, 'agent.sh'), 0o755)
  kanban.write('kanban.yaml', 'run:\n  agent: script\n  profiles: { script: { command: ./agent.sh } }\n')
  await kanban.create({ title: 'One', status: 'todo' })
  await page.goto(kanban.url)
  await viewTab(page, 'Agents').click()
  await expect(button(page, 'Start script')).toBeVisible()
  expect((await listed(kanban)).runners).toEqual([])

  try {
    await button(page, 'Start script').dblclick()
    const run = region(page, 'Run')
    await expect(run.getByRole('list', { name: 'Slots' })).toContainText('KAN-1 One')
    expect(await kanban.call('runner::start')).toMatchObject({ runners: [{ state: 'working' }] })
    expect(await seriousFindingsInBothThemes(page)).toEqual([])

    await button(run, 'Pause').dblclick()
    await expect(run).toContainText('Paused')
    await button(run, 'Stop').click()
    await button(page, 'Stop now').click()
    await expect(region(page, 'Last run')).toContainText('It was stopped.')
  } finally {
    kanban.run('run', '--stop')
  }
  await viewTab(page, 'Needs you').click()
  await expect(page.getByText('No run is at work, and KAN-1 is ready for one.')).toBeVisible()
  expect(runs.git('branch --list kanban/*')).toContain('kanban/KAN-1')
})

test('a run is shown only while the board answers', async ({ page, kanban }) => {
  const run = {
    ...{ id: 'far/1', pid: 1, started_at: new Date().toISOString(), agent: 'claude', agents: 2 },
    ...{ profiles: [], slots: [], windows: [], steering: { mode: 'work', resumes: 0 } },
    holds: [{ host: 'codex', words: 'Codex cannot log in: <b>401</b>' }],
    budget: { usd: 20 },
    cost: { cost_usd: 4.2, tokens: 1_500_000, unpriced: 1 },
  }
  await kanban.call('runner::report', { run })
  await page.goto(kanban.url)
  await expect(viewTab(page, 'Needs you')).toContainText('1')
  await viewTab(page, 'Agents').click()
  await expect(region(page, 'Run')).toContainText('Codex cannot log in: <b>401</b>')
  await expect(region(page, 'Run')).toContainText('at least $4.20, 1.5M tokens')
  await kanban.stop()
  await expect(page.getByText('The board does not answer')).toBeVisible()
  await expect(region(page, 'Run')).toBeHidden()
})
