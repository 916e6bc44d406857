// A file gets its id only once it is attached. Until then a placeholder keeps its place in the text.
import { randomId } from '../lib/text'

const PLACEHOLDER = /\[Attaching [^[\]\n]* #\d{6}\]/g
const LONGEST_NAME = 60

export function placeholderFor({ name }: Pick<File, 'name'>): string {
  const label = [...name.replace(/[[\]\s]+/g, ' ').trim()].slice(0, LONGEST_NAME).join('')
  return `[Attaching ${label} #${randomId().replaceAll('-', '').slice(-6)}]`
}

export const placeholdersIn = (text: string): string[] => text.match(PLACEHOLDER) ?? []

/** The text with `words` put in at `at`, set off by spaces, and the place that follows them. */
export function withWordsAt(text: string, at: number, words: string): { text: string; caret: number } {
  const before = text.slice(0, at)
  const head = `${before}${/\S$/.test(before) ? ' ' : ''}${words} `
  return { text: head + text.slice(at), caret: head.length }
}
