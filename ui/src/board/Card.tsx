import { useDraggable } from '@dnd-kit/core'
import { ArrowLeftRight, Maximize2 } from 'lucide-react'
import { type KeyboardEvent, memo, type ReactNode, useId } from 'react'
import { IconButton } from '../components/Button'
import { Chips } from '../components/Chips'
import { FoundIn } from '../components/FoundIn'
import { Person } from '../components/marks'
import { isCanceled, type Row } from '../data/model'
import { useInfo } from '../data/runtime'
import { runPlainKey } from '../lib/keys'
import { useBoardActions } from './board-actions'
import type { Direction } from './lanes'

export const cardIn = (parent: Element | null, id: string): HTMLElement | null =>
  parent?.querySelector(`[data-card="${CSS.escape(id)}"]`) ?? null

export function CardFace({ row, title, detailsId }: { row: Row; title?: ReactNode; detailsId?: string }) {
  return (
    <>
      <span className="kb-card-top">
        <span className="kb-key">
          {row.key}
          {row.parent_key && <span title={`Part of ${row.parent_key}`}> ‹ {row.parent_key}</span>}
        </span>
        {row.assignee && <Person name={row.assignee} />}
      </span>
      {title ?? <span className="kb-card-title">{row.title}</span>}
      <FoundIn row={row} />
      <span id={detailsId} className="kb-card-details">
        <Chips row={row} />
      </span>
    </>
  )
}

interface CardProps {
  row: Row
  /** Tab reaches one card in each lane; the arrow keys reach the others. */
  tabbable: boolean
  selected: boolean
}

export const Card = memo(function Card({ row, tabbable, selected }: CardProps) {
  const actions = useBoardActions()
  const { setNodeRef, listeners, isDragging } = useDraggable({ id: row.id })
  const detailsId = useId()
  const tabIndex = tabbable ? 0 : -1

  const onKeyDown = (event: KeyboardEvent) => {
    const go = (direction: Direction) => () =>
      actions[event.shiftKey ? 'step' : 'focusBeside'](row, direction)
    runPlainKey(event, {
      ArrowUp: go('up'),
      ArrowDown: go('down'),
      ArrowLeft: go('left'),
      ArrowRight: go('right'),
      m: () => actions.chooseMove(row),
      o: () => actions.openInline(row),
    })
  }

  const title = (
    <button
      type="button"
      className="kb-card-open"
      aria-label={`${row.key} ${row.title}${row.assignee ? `, assigned to ${row.assignee}` : ''}`}
      aria-describedby={detailsId}
      aria-keyshortcuts="Shift+ArrowUp Shift+ArrowDown Shift+ArrowLeft Shift+ArrowRight M O"
      tabIndex={tabIndex}
    >
      <span className="kb-card-title">{row.title}</span>
    </button>
  )
  return (
    <article
      ref={setNodeRef}
      className="kb-card"
      data-card={row.id}
      data-struck={isCanceled(useInfo(), row) || undefined}
      data-placeholder={isDragging || undefined}
      aria-current={selected || undefined}
      onKeyDown={onKeyDown}
      onClick={(event) => event.defaultPrevented || actions.open(row)}
      {...listeners}
    >
      <CardFace row={row} title={title} detailsId={detailsId} />
      <span className="kb-card-actions" onClickCapture={(event) => event.preventDefault()}>
        <IconButton
          icon={ArrowLeftRight}
          label="Move"
          tabIndex={tabIndex}
          onClick={() => actions.chooseMove(row)}
        />
        <IconButton
          icon={Maximize2}
          label="Open in this tab"
          tabIndex={tabIndex}
          onClick={() => actions.openInline(row)}
        />
      </span>
    </article>
  )
})
