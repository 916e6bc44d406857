import { diff3Merge } from 'node-diff3'

const [THEIRS, MINE, END] = ['<<<<< Theirs', '===== Mine', '>>>>> End']

/**
 * Two edits of `base` as one text. Where both changed the same lines, both versions stay whole, between marks.
 *
 * It never merges within a line, since words from two sentences can say what neither did.
 */
export function mergeTexts(theirs: string, base: string, mine: string): string {
  return diff3Merge(theirs.split('\n'), base.split('\n'), mine.split('\n'))
    .flatMap(({ ok, conflict }) => ok ?? [THEIRS, ...conflict.a, MINE, ...conflict.b, END])
    .join('\n')
}

export const hasClash = (text: string): boolean => [THEIRS, MINE, END].some((mark) => text.includes(mark))

/** Where the first clash begins. */
export const firstClash = (text: string): number => text.indexOf(THEIRS)
