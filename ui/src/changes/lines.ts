import { type ChangeData, type HunkData, parseDiff } from 'react-diff-view'

const HEADING = 'diff --git a/file b/file\nindex 1..2 100644\n--- a/file\n+++ b/file\n'
// Controls, and what can hide or reorder code.
const UNSEEN = /(?![\t\n\u200c\u200d])[\p{Cc}\p{Cf}]/gu

/** A file with only CRLF endings loses them. In any other, a CR is a difference to be seen. */
export function visible(text: string, isCrlf: boolean): string {
  const spelled = (letter: string) =>
    letter === '\r' ? '␍' : `<U+${letter.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}>`
  return (isCrlf ? text.replaceAll('\r\n', '\n') : text).replace(UNSEEN, spelled)
}

interface ParsedPatch {
  hunks: HunkData[]
  isCrlf: boolean
  /** It has more lines than were asked for. */
  isCut: boolean
}

/** The library gets only the hunks, since it trips over odd names in a heading. */
export function parsePatch(patch: string, mostLines: number): ParsedPatch {
  const parts = patch.split(/(?<=\n)(?=diff --git )/).map((part) =>
    part
      .split(/(?<=\n)(?=@@ )/)
      .slice(1)
      .join(''),
  )
  const lines = parts.join('').split(/(?<=\n)/)
  const shown = lines.slice(0, mostLines)
  if (shown.at(-1)?.startsWith('@@ ')) shown.pop()
  const isCrlf = shown.every((line) => /^[@\\]/.test(line) || line.endsWith('\r\n'))
  const text = visible(shown.join(''), isCrlf)
  return {
    hunks: text ? (parseDiff(HEADING + text)[0]?.hunks ?? []) : [],
    isCrlf,
    isCut: lines.length > mostLines,
  }
}

export function numberOf(change: ChangeData, isOld: boolean): number | undefined {
  if (change.type === 'normal') return isOld ? change.oldLineNumber : change.newLineNumber
  return (change.type === 'delete') === isOld ? change.lineNumber : undefined
}

interface Span {
  isOld: boolean
  line: number
  end_line?: number
  code: string
}

/** Lines are counted at head, unless all that has changed among them was removed. */
export function spanOf(changes: ChangeData[]): Span | undefined {
  const has = (type: string) => changes.some((change) => change.type === type)
  const isOld = has('delete') && !has('insert')
  const own = changes.filter((change) => numberOf(change, isOld))
  const [line, last] = [own[0], own.at(-1)].map((change) => change && numberOf(change, isOld))
  if (!line) return undefined
  return {
    isOld,
    line,
    end_line: last === line ? undefined : last,
    code: own[0]?.content.slice(0, 300) ?? '',
  }
}
