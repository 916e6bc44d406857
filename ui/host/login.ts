// A login is a token for one board. It is no cookie, because every port of a host gets those.
import { Store } from '../src/lib/store'
import { storedValue } from '../src/lib/stored'

/** By the board's id: the board of another project can take this port, and must not see them. */
export const tokens = storedValue<Record<string, string>>('kanban:tokens', {}, 'shared')

/** How it went with the last link that was opened in this tab. */
export const loginLink = new Store<'unused' | 'pending' | 'refused'>('unused')

export const bearing = (token: string) => ({ authorization: `Bearer ${token}` })

export const postOf = (body: object, headers?: object): RequestInit => ({
  method: 'POST',
  headers: { 'content-type': 'application/json', ...headers },
  body: JSON.stringify(body),
})

/** The id of the board that answers at this address now. */
export async function identifyBoard(signal: AbortSignal): Promise<string> {
  const { board } = await (await fetch('/login', { signal })).json()
  if (typeof board !== 'string') throw new Error('This is not a board.')
  return board
}

/** Trades the code of a link for a token. */
export async function logIn(code: string): Promise<void> {
  loginLink.set('pending')
  try {
    const response = await fetch('/login', postOf({ code }))
    if (!response.ok) throw new Error('The link was refused.')
    const { board, token } = await response.json()
    if (tokens.get()[board] !== token) tokens.update((known) => ({ ...known, [board]: token }))
    loginLink.set('unused')
  } catch {
    loginLink.set('refused')
  }
}

/** Drops a token that its board has refused, but not one that has replaced it since. */
export function forget(refused: string): void {
  tokens.update((known) => Object.fromEntries(Object.entries(known).filter(([, token]) => token !== refused)))
}
