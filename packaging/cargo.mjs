import { execFileSync } from 'node:child_process'

export const cargo = (...words) => execFileSync('cargo', words, { encoding: 'utf8', maxBuffer: 1 << 28 })

export const crates = (...flags) =>
  JSON.parse(cargo('metadata', '--locked', '--format-version=1', ...flags)).packages
