import { ChevronDown, ChevronRight } from 'lucide-react'
import { type KeyboardEvent, memo, useMemo, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { Chip } from '../components/Chip'
import type { DiffFile } from '../data/model'
import { useNear } from '../lib/hooks'
import { isSame } from '../lib/shapes'
import { capitalized } from '../lib/text'
import { FileLines, type FileProps, type LineControls } from './FileLines'
import { goToFile, runOwnKey } from './keys'
import { visible } from './lines'
import { isPicture, Pictures } from './Pictures'
import { LINES_AT_ONCE } from './patch'

const LINE_HEIGHT = 20
const HEAD_HEIGHT = 34
const KINDS: Record<string, string> = { '100755': 'Executable', '120000': 'Link', '160000': 'Submodule' }

export const nameOf = ({ path, old_path }: DiffFile): string =>
  visible(old_path ? `${old_path} → ${path}` : path, false).replaceAll('\n', '␊')

export function FileSize({ file: { binary, added, removed } }: { file: DiffFile }) {
  if (!binary && added + removed === 0) return null
  return <span className="kb-count">{binary ? 'binary' : `+${added} −${removed}`}</span>
}

function factsOf({ status, mode, old_mode }: DiffFile): string[] {
  const kind =
    mode && mode !== old_mode && (KINDS[mode] ?? (old_mode && `No longer ${KINDS[old_mode]?.toLowerCase()}`))
  return [status !== 'modified' && capitalized(status), kind].filter((fact): fact is string => !!fact)
}

interface ChangedFileProps extends FileProps {
  isRead: boolean
  onRead(file: DiffFile, isRead: boolean): void
}

function File({ isRead, onRead, ...props }: ChangedFileProps) {
  const { file, query } = props
  const section = useRef<HTMLElement>(null)
  const controls = useRef<LineControls>(undefined)
  const [opened, setOpened] = useState<boolean>()
  const isOpen = opened ?? !isRead
  // Lines are drawn only once they come near the view, or are opened.
  const isNear = useNear(section) || opened

  const tick = (hasRead: boolean) => {
    flushSync(() => {
      setOpened(undefined)
      onRead(file, hasRead)
    })
    section.current?.scrollIntoView({ block: 'nearest' })
  }
  const onKeyDown = (event: KeyboardEvent) => {
    const move = (by: number) => () => {
      if (controls.current?.move(by, event.shiftKey) || event.shiftKey) return
      const other = by > 0 ? section.current?.nextElementSibling : section.current?.previousElementSibling
      if (other instanceof HTMLElement) other.focus()
    }
    runOwnKey(event, {
      ArrowDown: move(1),
      ArrowUp: move(-1),
      c: () => {
        flushSync(() => setOpened(true))
        controls.current?.remark()
      },
      v: () => {
        tick(!isRead)
        if (!isRead) goToFile(section.current?.nextElementSibling)
      },
    })
  }

  const body = () => {
    if (file.binary) return isPicture(file) && <Pictures query={query} file={file} />
    return file.added + file.removed > 0 && <FileLines {...props} controls={controls} />
  }
  const Chevron = isOpen ? ChevronDown : ChevronRight
  const height = useMemo(
    () => Math.min(Math.max(file.patch.split('\n').length - 4, 0), LINES_AT_ONCE) * LINE_HEIGHT,
    [file],
  )
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys of its lines act wherever its focus is
    <section
      ref={section}
      className="kb-change-file"
      style={{ containIntrinsicHeight: `auto ${HEAD_HEIGHT + (isOpen ? height : 0)}px` }}
      tabIndex={-1}
      onKeyDown={onKeyDown}
    >
      <div className="kb-change-file-head">
        <button type="button" aria-expanded={isOpen} onClick={() => setOpened(!isOpen)}>
          <Chevron size={14} aria-hidden />
          <span>{nameOf(file)}</span>
        </button>
        {factsOf(file).map((fact) => (
          <Chip key={fact}>{fact}</Chip>
        ))}
        <FileSize file={file} />
        <label>
          <input
            type="checkbox"
            aria-label={`Read: ${file.path}`}
            checked={isRead}
            onChange={({ target }) => tick(target.checked)}
          />
          Read
        </label>
      </div>
      {isOpen && (isNear ? body() : <div style={{ height }} />)}
    </section>
  )
}

/** Typing a remark draws only its own file again. */
export const ChangedFile = memo(File, (one, other) =>
  (Object.keys(one) as (keyof ChangedFileProps)[]).every(
    (name) => one[name] === other[name] || (Array.isArray(one[name]) && isSame(one[name], other[name])),
  ),
)
