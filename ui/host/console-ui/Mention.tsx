import { useEffect, useState } from 'react'
import { createPortal } from 'react-dom'
import { Scope } from '../../src/console/Scope'
import type { MentionView } from '../../src/console/types'
import { useStore } from '../../src/lib/store'
import { Crash } from '../Crash'
import { client, slots } from '../registry'
import { openPage } from '../workspace'

const PREVIEW_WIDTH = 352
const GAP = 6

function placeBeside(pill: DOMRect): { left: number; top?: number; bottom?: number } {
  const left = Math.max(GAP, Math.min(pill.left, innerWidth - PREVIEW_WIDTH - GAP))
  return pill.top > innerHeight / 2
    ? { left, bottom: innerHeight - pill.top + GAP }
    : { left, top: pill.bottom + GAP }
}

/** A mentioned ticket: a pill that previews it and opens it. */
export function Mention({ id }: { id: string }) {
  const Preview = useStore(slots.mentions).find(({ provider }) => provider === 'kanban')?.Preview
  const [view, setView] = useState<MentionView | null>(null)
  const [pill, setPill] = useState<DOMRect>()

  useEffect(() => {
    client.trigger<MentionView | null>('kanban::mention::get', { id }).then(setView, () => setView(null))
  }, [id])

  if (!view) return `@kanban(id="${id}")`
  const open = () => view.open?.page && openPage(view.open.page, view.open.context)
  const show = ({ currentTarget }: { currentTarget: Element }) =>
    setPill(currentTarget.getBoundingClientRect())
  const hide = () => setPill(undefined)
  return (
    <>
      <button
        type="button"
        className="host-pill"
        onClick={open}
        onMouseEnter={show}
        onFocus={show}
        onMouseLeave={hide}
        onBlur={hide}
      >
        <span>{view.hint}</span> {view.label}
      </button>
      {pill &&
        Preview &&
        createPortal(
          <div className="host-tooltip" role="tooltip" style={placeBeside(pill)}>
            <Scope>
              <Crash>
                <Preview provider="kanban" view={view} open={open} />
              </Crash>
            </Scope>
          </div>,
          document.body,
        )}
    </>
  )
}
