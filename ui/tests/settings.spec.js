import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { drawInChat } from './support/chat.js'
import { button, expect, field, select, TOUR, test } from './support/fixtures.js'

async function openSettings(page) {
  await page.goto('/')
  await button(page, 'Settings').click()
  return page.getByRole('dialog', { name: 'Settings' })
}

test('columns are renamed, reordered, removed and added, and the board follows', async ({ page, kanban }) => {
  await kanban.create({ title: 'One', status: 'todo' })
  const dialog = await openSettings(page)
  await field(dialog, 'Name of column 2').fill('Next')
  await button(dialog, 'Remove Backlog').click()
  await button(dialog, 'Add a column').click()
  await page.keyboard.type('On hold')
  await button(dialog, 'Move On hold up').press('Enter')
  await page.keyboard.press('Enter')
  await button(dialog, 'Save').click()
  await expect(page.locator('.kb-lane h2')).toHaveText([
    'Next',
    'In progress',
    'On hold',
    'In review',
    'Done',
  ])
  const { value } = await kanban.call('configuration::get', { id: 'kanban', raw: true })
  expect(value.default_status).toBe('todo')
  expect(readFileSync(join(kanban.root, 'kanban.yaml'), 'utf8')).toContain('on_hold')
})

test('every other setting is saved', TOUR, async ({ page, kanban }) => {
  const dialog = await openSettings(page)
  await expect(dialog).toContainText((await kanban.call('config::info')).board_file)
  await field(dialog, 'Key prefix').fill('MAP')
  await field(dialog, 'Priorities').fill('')
  await field(dialog, 'Priorities').pressSequentially('later, now,')
  await expect(field(dialog, 'Priorities')).toHaveValue('later, now,')
  await select(dialog, 'Default column').selectOption('To do')
  await select(dialog, 'Ready column').selectOption('Backlog')
  await select(dialog, 'Active column').selectOption('To do')
  await select(dialog, 'Review column').selectOption('In progress')
  await select(dialog, 'Done column').selectOption('In review')
  await field(dialog, 'Claim length in seconds').fill('600')
  await select(dialog, 'When all conditions are checked').selectOption('Move it to done')
  await field(dialog, 'Data folder').fill('boards/map')
  await field(dialog, 'Agents folder').fill('team')
  await button(dialog, 'Save').click()
  await expect(page.getByText('0 tickets · MAP')).toBeVisible()
  expect(await kanban.call('config::info')).toMatchObject({
    priorities: ['later', 'now'],
    default_status: 'todo',
    ready_status: 'backlog',
    active_status: 'todo',
    review_status: 'in_progress',
    done_status: 'in_review',
    claim_seconds: 600,
    on_acceptance: 'done',
    data_path: 'boards/map',
    agents_path: 'team',
  })
})

test('a bad value is marked and blocks Save; the draft outlives the dialog until Reset', async ({ page }) => {
  const dialog = await openSettings(page)
  await field(dialog, 'Key prefix').fill('no good')
  await field(dialog, 'Id of column 2').fill('')
  await field(dialog, 'Id of column 4').fill('backlog')
  await field(dialog, 'Claim length in seconds').fill('soon')
  await expect(dialog.getByRole('alert')).toHaveText([
    'A column needs an id.',
    'Another column has this id.',
    'Use letters and digits, a letter first.',
    'Use a whole number above 0.',
  ])
  await expect(button(dialog, 'Save')).toBeDisabled()
  await page.keyboard.press('Escape')
  await button(page, 'Settings').click()
  await expect(field(dialog, 'Key prefix')).toHaveValue('no good')
  await button(dialog, 'Reset').click()
  await expect(field(dialog, 'Key prefix')).toHaveValue('KAN')
})

test('in a console, the form keeps templates and unknown keys, and takes the focus and errors', async ({
  page,
}) => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is the configuration worker's template syntax
  const value = { data_path: '${DATA:data/kanban}', future_key: 1, claim_seconds: '${LEASE:60}' }
  await drawInChat(page, [
    {
      form: {
        id: 'kanban',
        schema: null,
        value,
        focusField: ['columns', '1', 'id'],
        errors: [['/priorities/0', 'Too short']],
      },
    },
  ])
  await expect(field(page, 'Id of column 2')).toBeFocused()
  await expect(page.getByRole('alert')).toHaveText('Too short')
  await field(page, 'Key prefix').fill('X')
  expect(await page.evaluate(() => window.opened)).toMatchObject([{ ...value, id_prefix: 'X' }])
})

test('with nothing stored, the form starts from the worker’s defaults', async ({ page, kanban }) => {
  await drawInChat(page, [{ form: { id: 'kanban', schema: null, value: null } }])
  await field(page, 'Agents folder').fill('agents')
  const { data_path, id_prefix, columns, default_status, agents_path } = await kanban.call('config::info')
  expect(await page.evaluate(() => window.opened)).toEqual([
    { data_path, id_prefix, columns, default_status, agents_path },
  ])
})

test('an edit of kanban.yaml made while the form is open is kept', async ({ page, kanban }) => {
  const dialog = await openSettings(page)
  await field(dialog, 'Claim length in seconds').fill('600')
  kanban.write('kanban.yaml', 'id_prefix: MAP\n')
  await button(dialog, 'Save').click()
  await expect(dialog.getByRole('alert')).toContainText('kanban.yaml has changed')
  await expect(field(dialog, 'Key prefix')).toHaveValue('MAP')
  await button(dialog, 'Save').click()
  await expect(dialog).toBeHidden()
  expect(await kanban.call('config::info')).toMatchObject({ id_prefix: 'MAP', claim_seconds: 600 })
})

test('refused settings stay in the form, and the next start works', async ({ page, kanban }) => {
  kanban.write('a-file', '')
  const dialog = await openSettings(page)
  await field(dialog, 'Data folder').fill('a-file/board')
  await button(dialog, 'Save').click()
  await expect(dialog.getByRole('alert')).toContainText('a-file')
  await kanban.stop()
  await kanban.start()
  expect((await kanban.call('config::info')).data_path).toBe('data/kanban')
})

test('a role follows its column’s new id, and the loss of its column is pointed out', async ({
  page,
  kanban,
}) => {
  const dialog = await openSettings(page)
  await field(dialog, 'Id of column 2').fill('')
  await page.keyboard.type('next')
  await button(dialog, 'Remove In progress').dblclick()
  await expect(dialog.getByRole('alert')).toHaveText(/No Active column is set, so agents cannot claim/)
  await select(dialog, 'Active column').selectOption('Backlog')
  await expect(dialog.getByRole('alert')).toHaveCount(0)
  await button(dialog, 'Save').click()
  await expect
    .poll(() => kanban.call('config::info'))
    .toMatchObject({ ready_status: 'next', active_status: 'backlog', review_status: 'in_review' })
})
