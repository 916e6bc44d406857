import type { Work } from '../data/model'
import type { Flag, FlagKind, Opinion } from '../data/wire'
import { capitalized, counted } from '../lib/text'

const COMMIT_DIGITS = 10

export const shortCommit = (commit: unknown): string => String(commit).slice(0, COMMIT_DIGITS)

export const endingText = (ending: unknown): string => capitalized(String(ending).replaceAll('_', ' '))

export const linesText = ({ added, removed }: Work): string => `+${added ?? 0} −${removed ?? 0}`

/** Of the ticket's own change, once one has been handed in. */
export function sizeText(work: Work): string | undefined {
  if (typeof work.files !== 'number') return undefined
  return work.files === 0 ? 'No change' : `${linesText(work)} in ${counted(work.files, 'file')}`
}

export function durationText(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000))
  const minutes = Math.floor(seconds / 60)
  if (minutes === 0) return `${seconds}s`
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`
}

function checkText({ check, flaky, state, head, files }: Work): string | undefined {
  if (check) return flaky ? 'check passed, flaky' : `check ${check}`
  return head && files !== 0 && state !== 'checking' && state !== 'landing' ? 'not checked' : undefined
}

function mergeText({ conflicts }: Work): string | undefined {
  if (!conflicts) return undefined
  const [file, other] = conflicts
  return file === undefined ? 'merges cleanly' : `conflicts in ${file}${other ? ' and more' : ''}`
}

const OPINIONS: Record<Opinion, string> = {
  approved: 'reviewer approves',
  rejected: 'reviewer objects',
  silent: 'reviewer gave no verdict',
}

const FLAGS: Record<FlagKind, string> = {
  deletes_tests: 'deletes tests in',
  skips_tests: 'skips tests in',
  check: 'changes the check in',
  settings: 'changes the settings in',
  ci: 'changes CI in',
  hooks: 'changes git’s hooks in',
  host_settings: 'changes agents’ settings in',
  protected: 'changes the protected',
}

export const flagText = ({ kind, path }: Flag): string => capitalized(`${FLAGS[kind]} ${path}`)

interface Finding {
  text: string
  isDoubt: boolean
  /** The check passed, with no doubt. */
  isPass?: boolean
}

/** What a reviewer wants to know first: its size, its check, and whether it merges. */
export function fitnessOf(work: Work): Finding[] {
  const hasPassed = work.check === 'passed' && !work.flaky
  const findings: [text: string | undefined, isDoubt: boolean, isPass?: boolean][] = [
    [sizeText(work), work.files === 0],
    [checkText(work), !hasPassed, hasPassed],
    [mergeText(work), !!work.conflicts?.length],
    [work.pull?.state === 'closed' && work.pull.head === work.head ? 'pull request closed' : undefined, true],
    [work.review ? OPINIONS[work.review.verdict] : undefined, work.review?.verdict !== 'approved'],
  ]
  return findings.flatMap(([text, isDoubt, isPass]) => (text ? [{ text, isDoubt, isPass }] : []))
}
