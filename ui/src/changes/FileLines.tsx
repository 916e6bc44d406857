import { UnfoldVertical } from 'lucide-react'
import { type ReactNode, type RefObject, useLayoutEffect, useMemo, useRef } from 'react'
import { Decoration, Diff, getChangeKey, Hunk, type HunkData } from 'react-diff-view'
import { flushSync } from 'react-dom'
import { Button } from '../components/Button'
import { ErrorText } from '../components/feedback'
import type { DiffFile, TracedRemark } from '../data/model'
import { reveal } from '../lib/focus'
import { counted, randomId } from '../lib/text'
import type { ChangeQuery } from './change-query'
import { editRemarks, isWritten, linesOf, type RemarkDraft } from './drafts'
import { numberOf, spanOf } from './lines'
import { usePatch } from './patch'
import { EarlierRemark, RemarkEditor } from './Remarks'
import { type Selection, useLineSelection } from './selection'
import { tokensOf } from './syntax'

const UNFOLDED_AT_ONCE = 25
const CONTEXT_LINES = 3
const NONE: string[] = []

/** What the keys of a file do to its lines. */
export interface LineControls {
  /** Returns false at the file's edge. */
  move(by: number, isExtending: boolean): boolean
  remark(): void
}

export interface FileProps {
  query: ChangeQuery
  file: DiffFile
  isSplit: boolean
  /** The side of a removed line in this view. Absent if no remarks can be made. */
  oldSide?: 'old' | 'reviewed'
  drafts: RemarkDraft[]
  earlier: TracedRemark[]
}

export function FileLines(props: FileProps & { controls: RefObject<LineControls | undefined> }) {
  const { query, file, isSplit, oldSide, drafts, earlier, controls } = props
  const { hunks, hasMore, lacksLastNewline, oldLength, error, showMore, unfold } = usePatch(query, file)
  const table = useRef<HTMLDivElement>(null)
  const tokens = useMemo(() => tokensOf(file.path, hunks), [file.path, hunks])
  const changes = useMemo(() => hunks.flatMap((hunk) => hunk.changes), [hunks])
  const keys = useMemo(() => changes.map(getChangeKey), [changes])
  const within = ({ from, to }: Selection) => {
    const ends = [keys.indexOf(from), keys.indexOf(to)]
    return changes.slice(Math.min(...ends), Math.max(...ends) + 1)
  }

  const startRemark = (chosen: Selection) => {
    const span = spanOf(within(chosen))
    if (!span || !oldSide) return
    const { isOld, ...lines } = span
    const side = isOld ? oldSide : 'new'
    const same = drafts.find(
      (it) => it.side === side && it.line === span.line && it.end_line === span.end_line,
    )
    const draft = same ?? { ...lines, id: randomId(), head: query.head, path: file.path, side, body: '' }
    flushSync(() => {
      select({ from: chosen.from, to: chosen.to })
      if (!same) editRemarks(query.ticketId, (all) => [...all.filter(isWritten), draft])
    })
    table.current?.querySelector<HTMLElement>(`[data-draft="${draft.id}"] textarea`)?.focus()
  }
  const { selection, select, handlers } = useLineSelection(startRemark)
  const firstChanged = keys[changes.findIndex(({ type }) => type !== 'normal')]
  useLayoutEffect(() => {
    controls.current = {
      move(by, isExtending) {
        const to = selection ? keys[keys.indexOf(selection.to) + by] : by > 0 ? firstChanged : keys.at(-1)
        if (!to) return false
        select({ from: (isExtending && selection?.from) || to, to })
        reveal(table.current?.querySelector(`[data-change-key="${to}"]`) ?? null)
        return true
      },
      remark: () => firstChanged && startRemark(selection ?? { from: firstChanged, to: firstChanged }),
    }
    return () => {
      controls.current = undefined
    }
  })

  const [widgets, apart]: [Record<string, ReactNode[]>, ReactNode[]] = [{}, []]
  const put = (line: number | undefined, isOld: boolean, draw: (isApart: boolean) => ReactNode) => {
    const key = line && keys[changes.findIndex((change) => numberOf(change, isOld) === line)]
    if (key) widgets[key] = [...(widgets[key] ?? []), draw(false)]
    else apart.push(draw(true))
  }
  earlier.forEach((remark, at) => {
    // biome-ignore lint/suspicious/noArrayIndexKey: they have no ids, and never change
    put(remark.now?.line, false, (isApart) => <EarlierRemark key={at} remark={remark} isApart={isApart} />)
  })
  for (const draft of drafts) {
    const isCounted = draft.side === 'new' || draft.side === oldSide
    put(isCounted ? (draft.end_line ?? draft.line) : undefined, draft.side !== 'new', (isApart) => (
      <RemarkEditor key={draft.id} ticketId={query.ticketId} draft={draft} isApart={isApart} />
    ))
  }
  const selected = selection ? within(selection) : []
  const span = spanOf(selected)
  const place = span && linesOf({ ...span, side: span.isOld ? 'old' : 'new', path: '', body: '' })
  if (selection?.isOffered && oldSide) {
    widgets[selection.to] = [
      ...(widgets[selection.to] ?? []),
      <Button key="offer" onClick={() => startRemark(selection)}>
        Remark on {place}
      </Button>,
    ]
  }

  const gap = (start: number, end: number, words: string) => (
    <Decoration key={`gap ${start}`}>
      <Button variant="ghost" icon={UnfoldVertical} onClick={() => unfold(start, end)}>
        {words}
      </Button>
    </Decoration>
  )
  const endOf = (hunk?: HunkData) => (hunk ? hunk.oldStart + hunk.oldLines : 1)
  const rows = hunks.flatMap((hunk, at) => {
    const hidden = hunk.oldStart - endOf(hunks[at - 1])
    const count = hidden < 2 * UNFOLDED_AT_ONCE ? hidden : UNFOLDED_AT_ONCE
    const words = `Show ${count < hidden ? `${count} of ` : ''}${counted(hidden, 'unchanged line')}`
    const row = <Hunk key={`${hunk.oldStart} ${hunk.newStart}`} hunk={hunk} />
    return hidden > 0 ? [gap(hunk.oldStart - count, hunk.oldStart, words), row] : [row]
  })
  const end = endOf(hunks.at(-1))
  const mayGoOn = changes.length > 0 && changes.slice(-CONTEXT_LINES).every(({ type }) => type === 'normal')
  if (!hasMore && mayGoOn && end <= (oldLength ?? end))
    rows.push(gap(end, end + UNFOLDED_AT_ONCE, 'Show what follows'))

  return (
    <div ref={table} data-remarkable={!!oldSide || undefined} {...handlers}>
      {apart}
      {hunks.length > 0 && (
        <Diff
          viewType={isSplit && file.mode && file.old_mode ? 'split' : 'unified'}
          diffType="modify"
          hunks={hunks}
          tokens={tokens}
          widgets={widgets}
          selectedChanges={selection ? selected.map(getChangeKey) : NONE}
          optimizeSelection
        >
          {() => rows}
        </Diff>
      )}
      <span className="kb-spoken" role="status">
        {span && `${place}: ${span.code}`}
      </span>
      {lacksLastNewline && !hasMore && <p className="kb-change-note">It ends with no newline.</p>}
      {hasMore && (
        <p className="kb-change-note">
          {hunks.length > 0 ? 'The change of this file goes on.' : 'A program wrote this file.'}
          <Button onClick={showMore}>{hunks.length > 0 ? 'Show more lines' : 'Show it'}</Button>
        </p>
      )}
      <ErrorText>{error}</ErrorText>
    </div>
  )
}
