import { type OutputUnit, Validator } from '@cfworker/json-schema'
import { isRecord } from '../src/lib/shapes'

// These only say that something below them failed.
const SUMMARIES = ['properties', 'items', '$ref', 'allOf', 'anyOf', 'oneOf']

const WORDING: Record<string, string> = {
  minLength: 'This cannot be empty.',
  minItems: 'At least one is needed.',
  pattern: 'This is not in the form described.',
}

function wordingOf({ keyword, error }: OutputUnit): string {
  if (keyword === 'type' && error.includes('"integer"')) return 'This must be a whole number.'
  const least = keyword === 'minimum' && error.match(/less than (\d+)/)?.[1]
  return least ? `This must be at least ${least}.` : (WORDING[keyword] ?? error)
}

const valueAt = (value: unknown, pointer: string): unknown =>
  pointer
    .split('/')
    .slice(1)
    .reduce(
      (inner, key) => (isRecord(inner) || Array.isArray(inner) ? Reflect.get(inner, key) : undefined),
      value,
    )

/** A draft's schema errors by JSON pointer. A `${VAR}` template is judged only once it is filled in. */
export function validate(schema: object | null, value: unknown): Map<string, string> {
  const errors = new Map<string, string>()
  if (!schema) return errors
  const units = new Validator(schema, '7', false).validate(value).errors
  const failed = new Set(
    units.filter(({ keyword }) => keyword !== 'false').map((unit) => unit.instanceLocation),
  )
  for (const unit of units) {
    const pointer = unit.instanceLocation.slice(1)
    if (SUMMARIES.includes(unit.keyword) || unit.keyword === 'additionalProperties') continue
    if (unit.keyword === 'false') {
      // The validator also counts a known key that failed as an unknown one.
      if (!failed.has(unit.instanceLocation))
        errors.set('', `${pointer.slice(1)} is not a setting. Remove it from kanban.yaml.`)
    } else if (!errors.has(pointer) && !/\$\{.+\}/.test(String(valueAt(value, pointer)))) {
      errors.set(pointer, wordingOf(unit))
    }
  }
  return errors
}
