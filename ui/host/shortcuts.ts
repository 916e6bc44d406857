import type { KeyboardEvent } from 'react'
import type { Command } from '../src/console/types'
import { IS_MAC, isTyping } from '../src/lib/keys'

const REFUSED = [
  /^(Shift\+)?.$/,
  /^Mod\+([WTNQP1-9KO/])$/,
  /^Mod\+Shift\+[WNT]$/,
  IS_MAC ? /^Ctrl\+[1-9TW[\],]$/ : /^Alt\+[1-9TW[\],]$/,
]

const keysOf = ({ shortcut }: Command): string[] =>
  typeof shortcut === 'string' ? [shortcut] : (shortcut?.[IS_MAC ? 'mac' : 'other'] ?? [])

/** Drops the keys that the console keeps for itself and for the browser. The row stays. */
export function withAllowedKeys(command: Command): Command {
  const refused = keysOf(command).filter((keys) => REFUSED.some((pattern) => pattern.test(keys)))
  if (refused.length === 0) return command
  console.warn(`The shortcut ${refused.join(', ')} of "${command.title}" is refused.`)
  return { ...command, shortcut: undefined }
}

export const shortcutLabel = (command: Command): string | undefined => keysOf(command)[0]

/** The command that a key press in a pane asks for. */
export function commandFor(event: KeyboardEvent, commands: Command[]): Command | undefined {
  if (event.defaultPrevented) return undefined
  // Alt changes the character of a letter key on a Mac.
  const key = event.altKey ? event.code.replace(/^(Key|Digit)/, '') : event.key
  const pressed = [
    (IS_MAC ? event.metaKey : event.ctrlKey) && 'Mod',
    IS_MAC && event.ctrlKey && 'Ctrl',
    event.altKey && 'Alt',
    event.shiftKey && 'Shift',
    key?.length === 1 ? key.toUpperCase() : key,
  ]
  const combination = pressed.filter(Boolean).join('+')
  return commands.find(
    (command) =>
      keysOf(command).includes(combination) &&
      (command.firesWhileTyping || !isTyping(event)) &&
      command.enabled?.() !== false,
  )
}
