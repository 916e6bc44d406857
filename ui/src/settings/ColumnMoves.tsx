import { useEffect, useState } from 'react'
import { Select } from '../components/Select'
import type { Info } from '../data/model'
import { Query } from '../data/query'
import { useRuntime } from '../data/runtime'
import { useStore } from '../lib/store'
import { useStored } from '../lib/stored'
import { counted } from '../lib/text'
import { type ColumnMove, idsOf, movesFor } from './column-moves'
import { columnsOf, type Draft, textOf } from './draft'
import { countIn, plannedMoves } from './mover'
import { isTemplate } from './problems'

interface QuestionProps {
  move: ColumnMove
  draft: Draft
  onChoose(to: string): void
}

function Question({ move: { from, label, to }, draft, onChoose }: QuestionProps) {
  const { api, live } = useRuntime()
  const [query] = useState(
    () =>
      new Query(
        live,
        () => countIn(api, from),
        () => true,
      ),
  )
  const { data, error } = useStore(query)
  if (!data && !error) return null
  const options = columnsOf(draft)
    .map(({ id, label }) => ({ value: textOf(id).trim(), label: textOf(label) || textOf(id) }))
    .filter(({ value }) => value !== '')
  return (
    <div className="kb-field kb-column-move">
      <div>
        <b>Where do the tickets of {label} go?</b>
        <p>
          Saving moves {data ? counted(data, 'ticket') : 'them'} from <code>{from}</code> to <code>{to}</code>
          .
        </p>
      </div>
      <Select
        aria-label={`Move the tickets of ${label} to`}
        value={to}
        options={options}
        onChange={onChoose}
      />
    </div>
  )
}

/** Asks where the tickets go of each column that the draft has removed or given another id. */
export function ColumnMoves({ draft, info }: { draft: Draft; info: Info }) {
  const [chosen, choose] = useStored<Record<string, string>>('kanban:chosen-moves', {}, 'tab')
  const columns = idsOf(draft)
  const moves = columns.some(isTemplate) ? [] : movesFor(draft, info, chosen)
  const plan = JSON.stringify(moves.length > 0 ? { boardFile: info.board_file, columns, moves } : null)
  useEffect(() => {
    plannedMoves.set(JSON.parse(plan))
    if (plan === 'null') choose({})
  }, [plan, choose])
  return moves.map((move) => (
    <Question
      key={move.from}
      move={move}
      draft={draft}
      onChoose={(to) => choose({ ...chosen, [move.from]: to })}
    />
  ))
}
