import { List } from 'lucide-react'
import { useEffect, useMemo, useState } from 'react'
import { type Filters, isFiltered, NO_FILTERS } from '../board/filters'
import type { BoardPlace } from '../board/place'
import { Button } from '../components/Button'
import { Empty, Loading } from '../components/feedback'
import { Select } from '../components/Select'
import type { Facets, Info, Row } from '../data/model'
import { columnOptions } from '../data/model'
import { useKeptQuery } from '../data/query'
import { useRuntime } from '../data/runtime'
import { useStore } from '../lib/store'
import { counted } from '../lib/text'
import { AllRows } from './all-rows'
import { OPEN, RELEVANCE } from './arrange'
import { BulkDialog } from './BulkDialog'
import { MOST_AT_ONCE } from './bulk'
import { type Listing, ListQuery } from './list-query'
import { useListState } from './list-state'
import { TicketGrid } from './TicketGrid'
import { UndoBanner } from './UndoBanner'

interface ListViewProps {
  place: BoardPlace
  /** Those of the place, once typing has paused. */
  filters: Filters
  info: Info
  facets?: Facets
}

function arrangementOf({ place: { options }, filters }: ListViewProps) {
  const usualSort = filters.query.trim() ? RELEVANCE : '-key'
  return {
    status: options.status ?? '',
    sort: options.sort || usualSort,
    usualSort,
    grouped: options.group === 'parent',
  }
}

interface ListedProps extends ListViewProps {
  listing: Listing
  hasFailed: boolean
  reload(): Promise<Row[]>
}

function Listed({ listing, hasFailed, reload, ...props }: ListedProps) {
  const {
    place: { go },
    filters,
    info,
    facets,
  } = props
  const { status, sort, usualSort, grouped } = arrangementOf(props)
  const { rows, unfetched, reach } = listing
  const { selection, lastEdit } = useListState()
  const { ids } = useStore(selection)
  const [editing, setEditing] = useState(false)
  const [edits, setEdits] = useState(0)
  const chosen = useMemo(() => rows.filter(({ id }) => ids.has(id)), [rows, ids])

  // What leaves the list leaves the selection, and does not come back with another filter.
  useEffect(() => {
    if (chosen.length === ids.size) return
    if (unfetched > 0) reach(Number.POSITIVE_INFINITY)
    else selection.set({ ids: new Set(chosen.map(({ id }) => id)), cursor: selection.get().cursor })
  }, [chosen, ids, selection, unfetched, reach])

  const tooMany = chosen.length > MOST_AT_ONCE
  const editable = chosen.length > 0 && chosen.length === ids.size && !tooMany
  const edit = () => setEditing(editable)
  const statuses = [
    { value: '', label: 'Any status' },
    { value: OPEN, label: 'Open' },
    ...columnOptions(info),
  ]
  const narrowed = isFiltered(filters) || status !== ''
  return (
    <>
      <div className="kb-actions kb-view-options">
        <Select
          aria-label="Filter by status"
          value={status}
          options={statuses}
          onChange={(status) => go({ status })}
        />
        <label>
          <input type="checkbox" checked={grouped} onChange={() => go({ group: grouped ? '' : 'parent' })} />
          Group by parent
        </label>
      </div>
      {rows.length > 0 ? (
        <TicketGrid
          listing={listing}
          hasFailed={hasFailed}
          sort={sort}
          onSort={(next) => go({ sort: next === usualSort ? '' : next })}
          onEdit={edit}
        />
      ) : (
        <Empty
          icon={List}
          title={narrowed ? 'No ticket matches' : 'No tickets yet'}
          actions={
            narrowed && <Button onClick={() => go({ ...NO_FILTERS, status: '' })}>Clear filters</Button>
          }
        >
          The list sorts tickets, and changes many of them at once.
        </Empty>
      )}
      <UndoBanner key={edits} reload={reload} />
      {/* It is always there, so that it never comes to cover the row that was just selected. */}
      <div className="kb-actions kb-selection">
        <b role="status">
          {chosen.length.toLocaleString('en')} of {(rows.length + unfetched).toLocaleString('en')} selected
          {tooMany && `. One edit takes ${counted(MOST_AT_ONCE, 'ticket')} at most.`}
        </b>
        <Button disabled={!editable} title="Edit the selected tickets (E)" onClick={edit}>
          Edit…
        </Button>
        {chosen.length > 0 && (
          <Button variant="ghost" onClick={() => selection.set({ ids: new Set() })}>
            Unselect
          </Button>
        )}
      </div>
      {editing && (
        <BulkDialog
          rows={chosen}
          info={info}
          facets={facets}
          reload={reload}
          onApplied={(applied) => {
            lastEdit.set(applied)
            setEdits(edits + 1)
          }}
          onClose={() => setEditing(false)}
        />
      )}
    </>
  )
}

export function ListView(props: ListViewProps) {
  const runtime = useRuntime()
  const { selection } = useListState()
  const { status, sort, grouped } = arrangementOf(props)
  const all = useMemo(() => new AllRows(runtime, props.filters), [runtime, props.filters])
  const query = useMemo(
    () => new ListQuery(runtime, all, { status, sort, grouped }, selection),
    [runtime, all, status, sort, grouped, selection],
  )
  const state = useKeptQuery(query)
  const reload = () => query.reload().then(() => query.get().data?.rows ?? [])
  return (
    <Loading state={state} what="the list" onRetry={query.reload}>
      {(listing) => <Listed {...props} listing={listing} hasFailed={!!state.error} reload={reload} />}
    </Loading>
  )
}
