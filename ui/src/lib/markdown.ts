import type { Nodes } from 'mdast'
import { fromMarkdown } from 'mdast-util-from-markdown'
import { ticketUrl } from './ticket-links'

function* proseRanges(node: Nodes): Generator<[number, number]> {
  if (node.type === 'text') yield [node.position?.start.offset ?? 0, node.position?.end.offset ?? 0]
  if (node.type === 'link' || node.type === 'linkReference' || !('children' in node)) return
  for (const child of node.children) yield* proseRanges(child)
}

const imagesOf = (node: Nodes): Nodes[] =>
  'alt' in node ? [node] : 'children' in node ? node.children.flatMap(imagesOf) : []

/** An image would be fetched unasked, and so let a sandboxed agent send data out by the reader's browser. */
export function withImagesAsLinks(markdown: string): string {
  if (!markdown.includes('![')) return markdown
  let changed = ''
  let copied = 0
  for (const { position } of imagesOf(fromMarkdown(markdown))) {
    const [start, end] = [position?.start.offset ?? 0, position?.end.offset ?? 0]
    const link = markdown.slice(start, end).replace(/!+\[(?=(\]?))/g, (_, empty) => (empty ? '[Image' : '['))
    // "![" would start an image again; an empty word joiner keeps the two apart.
    changed += markdown.slice(copied, start) + (markdown[start - 1] === '!' ? '&NoBreak;' : '') + link
    copied = end
  }
  return changed + markdown.slice(copied)
}

/** Makes keys links and keeps single line breaks, in the source: the console's renderer takes no plugins. */
export function prepareMarkdown(markdown: string, keys: RegExp): string {
  if (!markdown.includes('\n') && markdown.search(keys) < 0) return markdown
  let prepared = ''
  let copied = 0
  for (const [start, end] of proseRanges(fromMarkdown(markdown))) {
    const prose = markdown
      .slice(start, end)
      .replace(keys, (match, key: string | undefined, at: number) => {
        if (!key) return match
        // "![" would start an image; an empty word joiner keeps the two apart.
        const guard = markdown[start + at - 1] === '!' ? '&NoBreak;' : ''
        return `${guard}[${key}](<${ticketUrl(key)}>)`
      })
      .replace(/\r?\n/g, '  $&')
    prepared += markdown.slice(copied, start) + prose
    copied = end
  }
  return prepared + markdown.slice(copied)
}
