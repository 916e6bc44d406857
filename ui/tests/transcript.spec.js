import { appendFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { seriousFindingsInBothThemes } from './support/axe.js'
import { button, expect, openTicket, region, test } from './support/fixtures.js'

const call = (number) => [
  { type: 'call', tool: 'Bash', call: `c${number}`, text: `npm test -- part${number}` },
  { type: 'result', call: `c${number}`, text: `<b>output</b> ${number}`, failed: number % 7 === 0 },
]

test('a live transcript of 10,000 events keeps to its end, until the reader turns away', async ({
  page,
  kanban,
  runs,
}) => {
  await kanban.create({ title: 'One', status: 'todo' })
  runs.start('echo key hunter2; sleep 300')
  const transcript = region(await openTicket(page, 'KAN-1'), 'Transcript')
  await expect(transcript).toContainText('key hunter2')
  await kanban.call('ticket::redact', { id: 'KAN-1', text: 'hunter2' })
  await expect(transcript).toContainText('key [redacted]')

  const folder = join(kanban.root, '.kanban/logs')
  const file = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith('.jsonl')),
  )
  let n = 1
  const append = (steps) =>
    appendFileSync(
      file,
      steps.map((step) => `${JSON.stringify({ n: ++n, at: new Date(), ...step })}\n`).join(''),
    )
  append([
    { type: 'refusal', text: 'rm -r data' },
    ...Array.from({ length: 5000 }, (_, at) => call(at)).flat(),
  ])
  const head = (number) => transcript.getByRole('button', { name: `part${number}` })
  const steps = transcript.getByRole('log')
  await steps.scrollIntoViewIfNeeded()
  await expect(head(4999)).toBeInViewport()
  expect(await transcript.getByRole('listitem').count()).toBeLessThan(60)
  await expect(transcript).not.toContainText('output')

  await head(4998).click()
  await expect(transcript).toContainText('<b>output</b> 4998')
  const height = () => steps.evaluate((element) => element.scrollHeight)
  const before = await height()
  append(Array.from({ length: 100 }, (_, at) => call(5000 + at)).flat())
  await expect.poll(height).toBeGreaterThan(before + 2000)
  await expect(head(4998)).toBeInViewport()
  expect(await seriousFindingsInBothThemes(page)).toEqual([])
  await button(transcript, 'Latest').click()
  await expect(head(5099)).toBeInViewport()

  await button(transcript, 'Show only 1 refusal').click()
  await expect(transcript.getByRole('listitem')).toHaveText(['Refused rm -r data'])
})
