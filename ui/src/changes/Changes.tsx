import { Check } from 'lucide-react'
import { useCallback, useEffect, useMemo, useRef, useState } from 'react'
import { Button } from '../components/Button'
import { Banner, Skeleton } from '../components/feedback'
import type { DiffFile, Ticket } from '../data/model'
import { ownKey } from '../data/people'
import { useRuntime } from '../data/runtime'
import { useByWidth } from '../lib/hooks'
import { without } from '../lib/shapes'
import { useStore } from '../lib/store'
import { storedValue, useStored } from '../lib/stored'
import { counted } from '../lib/text'
import { ChangedFile, FileSize, nameOf } from './ChangedFile'
import { type Change, ChangeQuery, type Scope } from './change-query'
import { type RemarkDraft, remarkDrafts } from './drafts'
import { goToFile } from './keys'
import { EarlierRemark, RemarkEditor } from './Remarks'
import type { Reading } from './reading'

const fitsTwoSides = (width: number): boolean => width >= 600
const MOST_LISTED_AT_FIRST = 8

/** A tick holds for as long as the file's content does. */
const versionOf = ({ patch }: DiffFile, head: string): string => /^index (\S+)/m.exec(patch)?.[1] ?? head

export function MovedBanner({ reading }: { reading: Reading }) {
  if (!reading.hasMoved) return null
  return (
    <Banner tone="warn" actions={<Button onClick={reading.catchUp}>Show the new version</Button>}>
      The work has changed while you were reading. This is still the earlier version, which takes no verdict.
    </Banner>
  )
}

interface ChangesProps {
  ticket: Ticket
  head: string
  isInReview: boolean
  /** Once the change, or the reason why there is none, is on the screen. */
  onShown?(): void
}

/** A ticket's change at one head. */
export function Changes({ ticket: { id, work }, head, isInReview, onShown }: ChangesProps) {
  const runtime = useRuntime()
  const [scope, setScope] = useState<Scope>(isInReview && !work?.accepted_by ? 'unseen' : 'whole')
  const query = useMemo(() => new ChangeQuery(runtime, id, head, scope), [runtime, id, head, scope])
  const { data: change, error } = useStore(query)
  const [wantsSplit, setSplit] = useStored('kanban:side-by-side', false)
  const root = useRef<HTMLDivElement>(null)
  const isWide = useByWidth(root, fitsTwoSides)
  const isShown = !!change || !!error
  useEffect(() => {
    if (isShown) onShown?.()
  }, [isShown, onShown])

  const toggle = (words: string, isOn: boolean, onClick: () => void) => (
    <Button variant={isOn ? 'plain' : 'ghost'} aria-pressed={isOn} onClick={onClick}>
      {words}
    </Button>
  )
  const hasRounds =
    scope === 'round' || (change?.reviewed && (change.since_review || change.reviewed !== head))
  return (
    <div ref={root} className="kb-changes">
      <div className="kb-actions kb-change-tools">
        {hasRounds && (
          <span>
            {toggle('Since the last verdict', !!change?.since_review, () => setScope('round'))}
            {toggle('Whole change', !change?.since_review, () => setScope('whole'))}
          </span>
        )}
        {isWide && !!change?.total_files && (
          <span data-layout>
            {toggle('Unified', !wantsSplit, () => setSplit(false))}
            {toggle('Side by side', wantsSplit, () => setSplit(true))}
          </span>
        )}
      </div>
      {error && (
        <Banner tone="neutral" actions={<Button onClick={query.reload}>Retry</Button>}>
          {error}
        </Banner>
      )}
      {change && !change.since_review && scope === 'round' && (
        <p className="kb-faint">The commit of the last verdict is gone, so this is the whole change.</p>
      )}
      {change && (
        <Files
          key={scope}
          query={query}
          change={change}
          isSplit={isWide && wantsSplit}
          isInReview={isInReview}
        />
      )}
      {!isShown && <Skeleton />}
    </div>
  )
}

interface FilesProps {
  query: ChangeQuery
  change: Change
  isSplit: boolean
  isInReview: boolean
}

function Files({ query, change, isSplit, isInReview }: FilesProps) {
  const { head, files, total_files, added, removed, since_review, remarks: earlier = [] } = change
  const { remarks: drafts } = useStore(remarkDrafts(query.ticketId))
  const ticks = storedValue<Record<string, string>>(ownKey(`kanban:read:${query.ticketId}`), {}, 'shared')
  const read = useStore(ticks)
  const list = useRef<HTMLDivElement>(null)
  const isRead = (file: DiffFile) => read[file.path] === versionOf(file, head)
  const onRead = useCallback(
    (file: DiffFile, hasRead: boolean) =>
      ticks.update((all) =>
        hasRead ? { ...all, [file.path]: versionOf(file, head) } : without(all, file.path),
      ),
    [ticks, head],
  )
  const withLines = new Set(files.filter((file) => file.added + file.removed > 0).map(({ path }) => path))
  const fileOf = (draft: RemarkDraft) => (draft.head === head ? draft.path : '')
  const size = total_files === 0 ? 'No change' : `+${added} −${removed} in ${counted(total_files, 'file')}`
  const summary = since_review ? `${size} since the last verdict` : size
  return (
    <>
      {total_files < 2 ? (
        <p className="kb-faint">{summary}</p>
      ) : (
        <details className="kb-change-list" open={total_files <= MOST_LISTED_AT_FIRST}>
          <summary>
            {summary}, {files.filter(isRead).length} read
          </summary>
          <ul>
            {files.map((file, at) => (
              <li key={file.path}>
                <button type="button" onClick={() => goToFile(list.current?.children[at])}>
                  <span>{nameOf(file)}</span>
                  {isRead(file) && <Check size={14} role="img" aria-label="read" />}
                  <FileSize file={file} />
                </button>
              </li>
            ))}
          </ul>
        </details>
      )}
      {earlier
        .filter(({ now, path }) => !withLines.has(now?.path ?? path))
        .map((remark, at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: they have no ids, and never change
          <EarlierRemark key={at} remark={remark} isApart />
        ))}
      {drafts.map(
        (draft) =>
          !withLines.has(fileOf(draft)) && (
            <RemarkEditor key={draft.id} ticketId={query.ticketId} draft={draft} isApart />
          ),
      )}
      <div ref={list} className="kb-change-files">
        {files.map((file) => (
          <ChangedFile
            key={file.path}
            query={query}
            file={file}
            isSplit={isSplit}
            oldSide={isInReview ? (since_review ? 'reviewed' : 'old') : undefined}
            drafts={drafts.filter((draft) => fileOf(draft) === file.path)}
            earlier={earlier.filter(({ now, path }) => (now?.path ?? path) === file.path)}
            isRead={isRead(file)}
            onRead={onRead}
          />
        ))}
      </div>
      {files.length < total_files && (
        <p className="kb-change-note">
          {counted(total_files - files.length, 'more file')} to come.
          <Button onClick={query.more}>Show more files</Button>
        </p>
      )}
    </>
  )
}
