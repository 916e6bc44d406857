import type { KeyboardEvent } from 'react'

export const IS_MAC = /Mac|iPhone|iPad/.test(navigator.platform)
export const MOD = IS_MAC ? '⌘' : 'Ctrl'

/** The key of an event, unless it only steers an input method's composition. */
export const keyOf = (event: KeyboardEvent): string => (event.nativeEvent.isComposing ? '' : event.key)

export const isSubmit = (event: KeyboardEvent): boolean =>
  keyOf(event) === 'Enter' && (event.metaKey || event.ctrlKey)

export const isTyping = (event: KeyboardEvent): boolean =>
  event.target instanceof Element && event.target.closest('input, textarea, select, [role="dialog"]') !== null

/** Runs the action of a single key, unless it is typed into a field or belongs to another shortcut. */
export function runPlainKey(event: KeyboardEvent, actions: Record<string, (() => void) | undefined>): void {
  if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.altKey || isTyping(event)) return
  const action = actions[event.key]
  if (!action) return
  event.preventDefault()
  action()
}

/** Where an arrow key leads in a list of options, going round at the ends. */
export function stepOption(key: string, index: number, count: number): number | undefined {
  if (count === 0 || (key !== 'ArrowDown' && key !== 'ArrowUp')) return undefined
  return (index + (key === 'ArrowDown' ? 1 : count - 1)) % count
}
