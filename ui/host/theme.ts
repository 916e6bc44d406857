import { Store } from '../src/lib/store'
import { storedValue } from '../src/lib/stored'

const systemIsDark = matchMedia('(prefers-color-scheme: dark)')
const chosen = storedValue('kanban:theme', '')

/** The chosen theme, or the system's until one is chosen. */
export const theme = new Store<'light' | 'dark'>('light')

export function applyTheme(): void {
  const dark = chosen.get() ? chosen.get() === 'dark' : systemIsDark.matches
  theme.set(dark ? 'dark' : 'light')
  document.documentElement.dataset.theme = theme.get()
}

export function toggleTheme(): void {
  chosen.set(theme.get() === 'dark' ? 'light' : 'dark')
  applyTheme()
}

systemIsDark.addEventListener('change', applyTheme)
