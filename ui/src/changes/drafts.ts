import type { LineRemark } from '../data/model'
import { draftNamed } from '../lib/drafts'

/** A remark that has not been sent. */
export interface RemarkDraft extends LineRemark {
  id: string
  /** The commit whose lines it counts. */
  head: string
  /** The first of those lines. */
  code: string
}

export const remarkDrafts = (ticketId: string) =>
  draftNamed(`${ticketId}:remarks`, { remarks: [] as RemarkDraft[] })

export const editRemarks = (ticketId: string, edit: (remarks: RemarkDraft[]) => RemarkDraft[]): void =>
  remarkDrafts(ticketId).update(({ remarks }) => ({ remarks: edit(remarks) }))

export const isWritten = ({ body }: RemarkDraft): boolean => body.trim() !== ''

export const writtenRemarks = (ticketId: string): RemarkDraft[] =>
  remarkDrafts(ticketId).get().remarks.filter(isWritten)

/** Drops all, or those that were `sent` and have not been typed in since. */
export function dropRemarks(ticketId: string, sent?: RemarkDraft[]): void {
  const isLeft = (draft: RemarkDraft) =>
    isWritten(draft) && sent?.every(({ id, body }) => id !== draft.id || body !== draft.body)
  editRemarks(ticketId, (remarks) => remarks.filter(isLeft))
}

export function linesOf({ line, end_line, side }: LineRemark): string {
  const lines = end_line && end_line !== line ? `lines ${line}–${end_line}` : `line ${line}`
  return (side ?? 'new') === 'new' ? lines : `removed ${lines}`
}

/** The lines of an earlier head may have moved, so remarks on those go as Markdown. */
export function toSend(
  drafts: RemarkDraft[],
  head?: string | null,
): { current: LineRemark[]; earlier: string[] } {
  const asText = (draft: RemarkDraft) =>
    `On an earlier version of ${draft.path}, ${linesOf(draft)}:\n\n    ${draft.code}\n\n${draft.body}`
  return {
    current: drafts
      .filter((draft) => draft.head === head)
      .map(({ path, line, end_line, side, body }) => ({ path, line, end_line, side, body })),
    earlier: drafts.filter((draft) => draft.head !== head).map(asText),
  }
}
