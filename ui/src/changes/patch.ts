import { useMemo, useState } from 'react'
import { expandFromRawCode, type HunkData } from 'react-diff-view'
import { bytesOf } from '../attachments/files'
import { useAction } from '../data/action'
import type { DiffFile } from '../data/model'
import type { ChangeQuery } from './change-query'
import { parsePatch, visible } from './lines'

export const LINES_AT_ONCE = 1000

interface Patch {
  hunks: HunkData[]
  hasMore: boolean
  lacksLastNewline: boolean
  /** Of the file as it was, once it has been fetched. */
  oldLength?: number
  error?: string
  showMore(): void
  /** Shows unchanged lines, from `start` up to but without `end`, as the old file counts them. */
  unfold(start: number, end: number): void
}

/** As much of one file's patch as the reader has asked for. */
export function usePatch(query: ChangeQuery, file: DiffFile): Patch {
  const { path } = file
  const [{ patch, more_from }, setFetched] = useState<Pick<DiffFile, 'patch' | 'more_from'>>(file)
  const [mostLines, setMostLines] = useState(patch ? LINES_AT_ONCE : 0)
  const [context, setContext] = useState<{ lines: string[]; spans: [number, number][] }>()
  const { error, run } = useAction()
  const parsed = useMemo(() => parsePatch(patch, mostLines), [patch, mostLines])
  const hunks = useMemo(
    () =>
      context?.spans.reduce((all, span) => expandFromRawCode(all, context.lines, ...span), parsed.hunks) ??
      parsed.hunks,
    [parsed, context],
  )

  const showMore = async () => {
    if (typeof more_from === 'number' && (!patch || !parsed.isCut)) {
      const rest = await query.file({ path, from: more_from })
      setFetched({ patch: patch + rest.patch, more_from: rest.more_from })
    }
    setMostLines(mostLines + LINES_AT_ONCE)
  }
  const oldLines = async () => {
    const { before } = await query.file({ path, content: true, stat: true })
    if (!before) throw new Error('This file is too large to unfold.')
    return visible(new TextDecoder().decode(bytesOf(before.data)), parsed.isCrlf)
      .replace(/\n$/, '')
      .split('\n')
  }
  const unfold = async (start: number, end: number) => {
    const lines = context?.lines ?? (await oldLines())
    const spans = context?.spans ?? []
    setContext({
      lines,
      spans: start > lines.length ? spans : [...spans, [start, Math.min(end, lines.length + 1)]],
    })
  }
  return {
    hunks,
    hasMore: parsed.isCut || typeof more_from === 'number',
    lacksLastNewline: /\n\+[^\n]*\n\\ /.test(patch),
    oldLength: context?.lines.length,
    error,
    showMore: () => run(showMore),
    unfold: (start, end) => run(() => unfold(start, end)),
  }
}
