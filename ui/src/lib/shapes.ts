export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Calls reject with an `Error` or with a plain `{code, message}`. */
export function messageOf(error: unknown): string {
  const message = isRecord(error) && typeof error.message === 'string' ? error.message : String(error)
  return message.replace(/^handler error: /, '')
}

export function hasCode(error: unknown, code: string): boolean {
  return isRecord(error) && error.code === code
}
