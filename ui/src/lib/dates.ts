const DAY_MS = 86_400_000

/** Midnight UTC stands for a whole day, which is the same date everywhere. */
const isBareDate = (time: number): boolean => time % DAY_MS === 0

/** The moment after which work that is due at this stamp is late. */
export function deadlineOf(stamp: string): number {
  const time = Date.parse(stamp)
  return isBareDate(time) ? time + DAY_MS : time
}

function format(stamp: unknown, options: (time: number) => Intl.DateTimeFormatOptions): string {
  const time = typeof stamp === 'string' ? Date.parse(stamp) : Number.NaN
  // People edit the board file.
  if (Number.isNaN(time)) return JSON.stringify(stamp)
  const year = new Date(time).getFullYear() === new Date().getFullYear() ? undefined : 'numeric'
  return new Date(time).toLocaleString(undefined, { year, month: 'short', day: 'numeric', ...options(time) })
}

const CLOCK = { hour: 'numeric', minute: '2-digit' } as const

export const momentText = (stamp: unknown): string => format(stamp, () => CLOCK)

/** The time alone, if it is today's or within half a day of now. */
export function nearText(stamp: string): string {
  const time = new Date(stamp)
  const isNear =
    time.toDateString() === new Date().toDateString() || Math.abs(time.getTime() - Date.now()) < DAY_MS / 2
  return isNear ? time.toLocaleTimeString(undefined, CLOCK) : momentText(stamp)
}

export const dueText = (stamp: unknown): string =>
  format(stamp, (time) => (isBareDate(time) ? { timeZone: 'UTC' } : CLOCK))

/** As a `datetime-local` field holds it. */
export function localInput(time: number): string {
  if (Number.isNaN(time)) return ''
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16)
}

/** As a `date` field holds it. */
export function dueInput(stamp: string): string {
  const time = Date.parse(stamp)
  return (isBareDate(time) ? new Date(time).toISOString() : localInput(time)).slice(0, 10)
}
