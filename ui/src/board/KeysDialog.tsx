import { CHANGE_KEYS } from '../changes/keys'
import { Dialog } from '../components/Dialog'
import { MOD } from '../lib/keys'
import { VIEWS } from './views'

const KEYS: [action: string, ...keys: string[]][] = [
  ['New ticket', 'C'],
  ['Search', '/'],
  [VIEWS.map(({ label }) => label).join(', '), ...VIEWS.map((_, at) => String(at + 1))],
  ['Go to another card', '←', '↑', '↓', '→'],
  ['Move the card', 'Shift', 'arrow'],
  ['Choose where to move it', 'M'],
  ['Open the card', 'Enter'],
  ['Open it in this tab', 'O'],
  ['Select a row of the list', 'Space'],
  ['Select a range of rows', 'Shift', 'arrow'],
  ['Select all rows', MOD, 'A'],
  ['Edit the selected rows', 'E'],
  ['Edit a ticket’s title', 'T'],
  ['Edit its description', 'E'],
  ['Write a comment', 'R'],
  ['Go to a ticket’s start or end', 'Home', 'End'],
  ...CHANGE_KEYS,
  ['Save or send', MOD, 'Enter'],
  ['Leave a field or a ticket', 'Esc'],
]

export function KeysDialog({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Keyboard" onClose={onClose}>
      <dl className="kb-dialog-body kb-keys">
        {KEYS.map(([action, ...keys]) => (
          <div key={action}>
            <dt>{action}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  )
}
