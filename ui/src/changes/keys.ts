import type { KeyboardEvent, RefObject } from 'react'

export const CHANGE_KEYS: [action: string, ...keys: string[]][] = [
  ['Go to the next or the previous file of a change', 'J', 'K'],
  ['Go to another line; with Shift, select up to it', '↑', '↓'],
  ['Remark on the line', 'C'],
  ['Tick the file as read', 'V'],
  ['In Review all: accept, send back, skip', 'A', 'B', 'S'],
]

type Actions = Record<string, (() => void) | undefined>

/** Like `runPlainKey`, for a part of the page that may itself be in a dialog. */
export function runOwnKey(event: KeyboardEvent, actions: Actions): void {
  const { target, currentTarget, key } = event
  const field =
    target instanceof Element && target.closest('textarea, select, input:not([type="checkbox"]), dialog')
  if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.altKey) return
  if (!actions[key] || (field && currentTarget.contains(field))) return
  event.preventDefault()
  actions[key]()
}

export function goToFile(file?: Element | null): void {
  if (!(file instanceof HTMLElement)) return
  file.focus({ preventScroll: true })
  file.scrollIntoView({ block: 'start' })
}

export function fileKeys(within: RefObject<HTMLElement | null>): Actions {
  const step = (by: number) => () => {
    const files = [...(within.current?.querySelectorAll('.kb-change-file') ?? [])]
    const at = files.findIndex((file) => file.contains(document.activeElement))
    goToFile(files[at < 0 ? 0 : at + by])
  }
  return { j: step(1), k: step(-1) }
}
