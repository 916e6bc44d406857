// Attached files travel in function calls, since the console offers no other way to the worker.
import type { Attachment, Comment, Ticket } from '../data/model'
import { isRecord } from '../lib/shapes'

const MOST_BYTES = 10 * 1024 * 1024

const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp']

export const isImage = ({ media_type }: Attachment): boolean => IMAGE_TYPES.includes(media_type)

export const isAttachment = (value: unknown): value is Attachment =>
  isRecord(value) &&
  typeof value.bytes === 'number' &&
  ['id', 'name', 'media_type'].every((field) => typeof value[field] === 'string')

/** A board edited by hand can hold anything in this field. */
export const attachmentsOf = ({ attachments }: Ticket): Attachment[] =>
  Array.isArray(attachments) ? attachments.filter(isAttachment) : []

/** The files that a comment names, or that came with it. */
export const filesOf = (ticket: Ticket, { body, author, created_at }: Comment): Attachment[] =>
  attachmentsOf(ticket).filter(
    (file) =>
      body.includes(`attachment:${file.id}`) || (file.created_at === created_at && file.author === author),
  )

export function sizeWords(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`
  const kibibytes = Math.round(bytes / 1024)
  return kibibytes < 1024 ? `${kibibytes} KiB` : `${(kibibytes / 1024).toFixed(1)} MiB`
}

/** Why the board would not take a file, if it would not. */
export function faultOf({ size }: File): string | undefined {
  if (size > MOST_BYTES) return `It is over the limit of ${sizeWords(MOST_BYTES)}.`
  return size === 0 ? 'It is empty.' : undefined
}

export function markdownFor(attachment: Attachment): string {
  const label = attachment.name.replace(/\s+/g, ' ').replace(/[\\[\]`<|]/g, '\\$&')
  return `${isImage(attachment) ? '!' : ''}[${label}](attachment:${attachment.id})`
}

export function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '')
    reader.onerror = () => reject(new Error('It cannot be read. A folder has to be zipped first.'))
    reader.readAsDataURL(new Blob([file], { type: 'application/octet-stream' }))
  })
}

export function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64)
  const bytes = new Uint8Array(text.length)
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at)
  return bytes
}

/** What is not one of the four images gets a type that no browser displays. */
export function blobOf(attachment: Attachment, base64: string): Blob {
  return new Blob([bytesOf(base64)], {
    type: isImage(attachment) ? attachment.media_type : 'application/octet-stream',
  })
}

// The browser reads the address some time after the click.
const SAVE_MS = 60_000

export function save({ name }: Attachment, blob: Blob): void {
  const href = URL.createObjectURL(blob)
  Object.assign(document.createElement('a'), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), SAVE_MS)
}

/** The files of a paste. Copied cells and paragraphs bring a picture of themselves along, and are meant as text. */
export const pastedFiles = (clipboard: DataTransfer | null): File[] =>
  !clipboard || ['text/plain', 'text/html'].every((type) => clipboard.types.includes(type))
    ? []
    : [...clipboard.files]
