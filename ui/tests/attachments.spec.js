import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { beforeNextCall, button, expect, field, openTicket, region, TOUR, test } from './support/fixtures.js'

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=='
const SVG = '<svg xmlns="http://www.w3.org/2000/svg"><text>Logo</text></svg>'
const shot = { name: 'shot.png', mimeType: 'image/png', buffer: Buffer.from(PNG, 'base64') }

const attach = async (kanban, name, data = PNG) =>
  (await kanban.call('attachment::add', { ticket_id: 'KAN-1', name, data, actor: 'ada' })).attachment
const names = async (kanban) => ((await kanban.get('KAN-1')).attachments ?? []).map(({ name }) => name)
const expectDrawn = (image) => expect(image).toHaveJSProperty('naturalWidth', 1)

async function pick(page, files) {
  const chooser = page.waitForEvent('filechooser')
  await button(page, 'Attach files').click()
  await (await chooser).setFiles(files)
}

function bring(target, type, name) {
  return target.evaluate(
    (element, [type, name, data]) => {
      const transfer = new DataTransfer()
      transfer.items.add(new File([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))], name))
      const init = { bubbles: true, cancelable: true, clipboardData: transfer, dataTransfer: transfer }
      element.dispatchEvent(type === 'paste' ? new ClipboardEvent(type, init) : new DragEvent(type, init))
    },
    [type, name, PNG],
  )
}

test.beforeEach(({ kanban }) => kanban.create('Prove it'))

test(
  'a picked image opens large, anything else is a download, and both can be removed',
  TOUR,
  async ({ page, kanban }) => {
    const files = region(await openTicket(page, 'KAN-1'), 'Attachments')
    await pick(page, [shot, { name: 'logo.png', mimeType: 'image/png', buffer: Buffer.from(SVG) }])
    await expect(files.getByRole('listitem')).toHaveCount(2)
    await expectDrawn(files.getByRole('img'))
    await button(files, 'shot.png').dblclick()
    await expectDrawn(page.getByRole('dialog', { name: 'shot.png' }).getByRole('img'))
    await page.keyboard.press('Escape')
    await expect(button(files, 'shot.png')).toBeFocused()

    const download = page.waitForEvent('download')
    await button(files, 'Download logo.png').click()
    expect(readFileSync(await (await download).path(), 'utf8')).toBe(SVG)

    await button(files, 'Remove shot.png').click()
    await button(page.getByRole('dialog'), 'Remove').dblclick()
    await expect(files.getByRole('listitem')).toHaveCount(1)
    expect(await names(kanban)).toEqual(['logo.png'])
  },
)

test(
  'a file dropped or pasted on the page is attached, and in an editor it is named too',
  TOUR,
  async ({ page, kanban }) => {
    const pane = await openTicket(page, 'KAN-1')
    await bring(pane.getByRole('heading', { name: 'Prove it' }), 'drop', 'dropped.png')
    await expect.poll(() => names(kanban)).toEqual(['dropped.png'])
    await bring(page.locator('body'), 'paste', 'pasted.png')
    await expect.poll(() => names(kanban)).toEqual(['dropped.png', 'pasted.png'])

    const comment = field(pane, 'Comment')
    await comment.fill('Before')
    await beforeNextCall(page, 'attachment::add', async () => {
      await page.keyboard.type('and after:')
      await page.keyboard.press('ControlOrMeta+Enter')
    })
    await bring(comment, 'paste', 'a [b].png')
    await expect(comment).toHaveValue(/^Before !\[a \\\[b\\\]\.png\]\(attachment:[\w-]+\) and after:$/)
    await button(pane, 'Send').click()
    await pane.locator('.kb-comment').scrollIntoViewIfNeeded()
    await expectDrawn(pane.locator('.kb-comment').getByRole('img', { name: 'a [b].png' }))
    const { comments, attachments } = await kanban.get('KAN-1')
    expect([comments.length, attachments.length]).toEqual([1, 3])
  },
)

test('Markdown shows attachments wherever an image can stand, and follows their removal', async ({
  page,
  kanban,
}) => {
  const { id } = await attach(kanban, 'shot.png')
  const svg = await attach(kanban, 'logo.svg', btoa(SVG))
  const description = [
    `| Before | After |\n|---|---|\n| ![old](attachment:${id}) | ![new][shot] |`,
    `[![wrapped](attachment:${id})](attachment:${id}) ![vector](attachment:${svg.id}) [the log](attachment:${id})`,
    `\`![code](attachment:${id})\``,
    `[shot]: attachment:${id}`,
  ].join('\n\n')
  await kanban.call('ticket::update', { id: 'KAN-1', description })
  const prose = (await openTicket(page, 'KAN-1')).locator('.kb-prose').first()
  await expectDrawn(prose.getByRole('cell').getByRole('img', { name: 'old' }))
  await expectDrawn(prose.getByRole('cell').getByRole('img', { name: 'new' }))
  await expectDrawn(prose.getByRole('img', { name: 'wrapped' }))
  await expect(prose.getByRole('button', { name: /^Download/ })).toHaveText(['vector', 'the log'])
  await expect(prose.getByRole('code')).toHaveText(`![code](attachment:${id})`)
  await expect(prose.getByRole('link')).toHaveCount(0)

  await kanban.call('attachment::remove', { id })
  await expect(prose.getByText('This file is no longer attached.')).toHaveCount(3)
  await kanban.call('ticket::update', { id: 'KAN-1', description: 'See KAN-1' })
  await expect(prose.getByRole('link')).toHaveText('KAN-1')
})

test('an image from elsewhere is a link, and is not fetched', async ({ page, kanban }) => {
  const url = 'https://pictures.invalid/a.png'
  const description = [
    `![plain](${url}) ![](${url}) !![loud](${url}) ![named] ![![inner](${url})](x)`,
    `[named]: ${url}`,
  ]
  await kanban.call('ticket::update', { id: 'KAN-1', description: description.join('\n\n') })
  const prose = (await openTicket(page, 'KAN-1')).locator('.kb-prose').first()
  await expect(prose.locator(`a[href="${url}"]`)).toHaveText(['plain', 'Image', 'loud', 'named', 'inner'])
  await expect(prose.locator('img')).toHaveCount(0)
})

test('a missing file says so, and shows again once it is attached anew', async ({ page, kanban }) => {
  const { sha256 } = await attach(kanban, 'shot.png')
  rmSync(join(kanban.root, 'data/kanban/attachments', sha256))
  const files = region(await openTicket(page, 'KAN-1'), 'Attachments')
  await expect(files).toContainText('The file is missing or altered.')
  await button(files, 'Download shot.png').click()
  await expect(files.getByRole('alert')).toContainText('The file is missing or altered.')
  await attach(kanban, 'again.png')
  await expectDrawn(files.getByRole('img', { name: 'shot.png' }))
})

test(
  'a file that is too large is refused, and one whose reply is lost is attached once',
  TOUR,
  async ({ page, kanban, relay }) => {
    await page.goto(`${relay.url}/#/ticket/KAN-1`)
    const files = region(page, 'Attachments')
    await pick(page, { ...shot, name: 'huge.bin', buffer: Buffer.alloc(10 * 1024 * 1024 + 1) })
    await expect(files).toContainText('“huge.bin” was not attached. It is over the limit of 10.0 MiB.')
    await button(files, 'Dismiss').click()

    relay.drop('attachment::add')
    await pick(page, shot)
    await expect(files).toContainText('may or may not have been attached')
    relay.mend()
    await button(files, 'Try again').click()
    await expect(files.getByRole('status')).toHaveCount(0)
    await expect(files.getByRole('alert')).toHaveCount(0)
    expect(await names(kanban)).toEqual(['shot.png'])
  },
)
