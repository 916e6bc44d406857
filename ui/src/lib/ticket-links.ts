import type { Nodes } from 'mdast'
import { fromMarkdown } from 'mdast-util-from-markdown'

const ROUTE = '#/ticket/'

export const ticketUrl = (key: string): string =>
  `${location.origin}${location.pathname}${location.search}${ROUTE}${encodeURIComponent(key)}`

export function keyOfUrl(url: string): string | undefined {
  const start = ticketUrl('')
  return url.startsWith(start) ? decodeURIComponent(url.slice(start.length)) : undefined
}

/** Matches a key as group 1. Addresses and chat mentions match without it, so that they stay whole. */
export function keyPattern(prefix: string): RegExp {
  const untouched = String.raw`(?:https?://|www\.)\S+|@\w+\([^)]*\)`
  const key = String.raw`(?<![\p{L}\p{N}/\\-])(${prefix}-\d+)(?![\p{L}\p{N}@]|[-_.][\p{L}\p{N}])`
  return new RegExp(`${untouched}|${key}`, 'gu')
}

function* proseRanges(node: Nodes): Generator<[number, number]> {
  if (node.type === 'text') yield [node.position?.start.offset ?? 0, node.position?.end.offset ?? 0]
  if (node.type === 'link' || node.type === 'linkReference' || !('children' in node)) return
  for (const child of node.children) yield* proseRanges(child)
}

/** Rewrites the keys in Markdown prose as links. The console's renderer takes no plugins. */
export function linkKeys(markdown: string, prefix: string): string {
  if (!markdown.includes(`${prefix}-`)) return markdown
  const pattern = keyPattern(prefix)
  let linked = ''
  let copied = 0
  for (const [start, end] of proseRanges(fromMarkdown(markdown))) {
    const prose = markdown
      .slice(start, end)
      .replace(pattern, (match, key: string | undefined, at: number) => {
        if (!key) return match
        // "![" would start an image; an empty word joiner keeps the two apart.
        const guard = markdown[start + at - 1] === '!' ? '&NoBreak;' : ''
        return `${guard}[${key}](<${ticketUrl(key)}>)`
      })
    linked += markdown.slice(copied, start) + prose
    copied = end
  }
  return linked + markdown.slice(copied)
}
