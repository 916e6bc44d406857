import { button, expect, field, openTicket, test } from './support/fixtures.js'

const SECRET = 'sk-"live"-123'

test('a secret leaves the ticket, its history and the drafts, after it has been counted', async ({
  page,
  kanban,
}) => {
  const [{ id }] = await kanban.create({ title: 'One', description: `Use ${SECRET}` }, `Rotate ${SECRET}`)
  await kanban.call('ticket::update', { id, description: 'Use the key' })
  const pane = await openTicket(page, 'KAN-1')
  await field(pane, 'Comment').fill(`Is ${SECRET} valid?`)
  // A draft that this tab has not opened.
  await page.evaluate(
    ([id, reason]) =>
      localStorage.setItem(`kanban:draft:${id}:send-back`, JSON.stringify({ reason, failed: [] })),
    [id, SECRET],
  )
  await button(pane, 'Redact a text').click()
  await field(page, 'Text to redact').fill(SECRET)
  await button(page, 'Find it').dblclick()
  const dialog = page.getByRole('dialog')
  await expect(dialog).toContainText(/KAN-1 has it in \d+ places?\. It is also in KAN-2/)
  expect(JSON.stringify(await kanban.get(id))).toContain('sk-')
  await dialog.getByRole('button', { name: /^Redact/ }).click()
  await button(dialog, 'Done').click()
  await expect(pane).toContainText('You redacted a text')
  await expect(field(pane, 'Comment')).toHaveValue('Is [redacted] valid?')
  expect(JSON.stringify(await kanban.get(id))).not.toContain('sk-')
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain('sk-')
})

test('a redacted comment takes its files along, if asked to', async ({ page, kanban }) => {
  await kanban.create('One')
  const file = { ticket_id: 'KAN-1', data: btoa('words') }
  await kanban.call('attachment::add', { ...file, name: 'other.txt' })
  await kanban.call('attachment::add', { ...file, name: 'keys.txt', comment: 'Here they are' })
  await button(await openTicket(page, 'KAN-1'), 'Redact comment').click()
  await page.getByRole('checkbox', { name: 'Also remove “keys.txt” for good' }).check()
  await button(page, 'Redact').click()
  await expect
    .poll(async () => (await kanban.get('KAN-1')).attachments)
    .toMatchObject([{ name: 'other.txt' }])
})
