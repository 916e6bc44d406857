// The console saves the settings itself and tells the form nothing. So the form leaves a plan, which is
// carried out once the board reports the planned columns.
import type { Dispose } from '../console/types'
import type { Api } from '../data/api'
import type { Runtime } from '../data/runtime'
import { storedValue } from '../lib/stored'
import { type ColumnMove, isDue, type MovePlan } from './column-moves'

export const plannedMoves = storedValue<MovePlan | null>('kanban:planned-moves', null, 'tab')

export const countIn = async (api: Api, status: string): Promise<number> =>
  (await api.list({ status, include_deleted: true, limit: 1 })).total

/** A move that fails leaves its tickets in a lane of their own, and the board then asks again. */
export function carryOutMoves({ api, info }: Runtime): Dispose {
  const carryOut = async ({ from, to, isRename }: ColumnMove) => {
    // A move also renames the column in timelines, which is wrong for one that was only removed while empty.
    if (isRename || (await countIn(api, from)) > 0) await api.moveColumn(from, to)
  }
  const check = () => {
    const [plan, now] = [plannedMoves.get(), info.get().data]
    if (!plan || !now || !isDue(plan, now)) return
    plannedMoves.set(null)
    for (const move of plan.moves) carryOut(move).catch(() => {})
  }
  let stopChecking: Dispose | undefined
  const follow = () => {
    if (plannedMoves.get()) stopChecking ??= info.subscribe(check)
    else {
      stopChecking?.()
      stopChecking = undefined
    }
  }
  follow()
  const stopFollowing = plannedMoves.subscribe(follow)
  return () => {
    stopFollowing()
    stopChecking?.()
  }
}
