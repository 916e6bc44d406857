import { ListFilter, Search } from 'lucide-react'
import { type Ref, useState } from 'react'
import { Button, IconButton } from '../components/Button'
import { displayName } from '../components/marks'
import { type Option, Select } from '../components/Select'
import { usePriorityOptions } from '../components/ticket-selects'
import type { Facets } from '../data/model'
import { type Filters, isFiltered, NO_FILTERS, UNASSIGNED } from './filters'

interface FilterBarProps {
  filters: Filters
  facets?: Facets
  searchRef: Ref<HTMLInputElement>
  onChange(filters: Filters): void
  onLeave(): void
}

export function FilterBar({ filters, facets, searchRef, onChange, onLeave }: FilterBarProps) {
  // A narrow pane folds the selects away, but never one that is in force.
  const [unfolded, setUnfolded] = useState(false)
  const chosen = isFiltered({ ...filters, query: '' })
  const select = (name: keyof Filters, title: string, options: Option[]) => (
    <Select
      aria-label={`Filter by ${name}`}
      value={filters[name]}
      options={[{ value: '', label: filters[name] ? `Any ${name}` : title }, ...options]}
      onChange={(value) => onChange({ ...filters, [name]: value })}
    />
  )
  const assignees = (facets?.assignees ?? []).map((value) => ({ value, label: displayName(value) }))
  const labels = (facets?.labels ?? []).map((value) => ({ value, label: value }))
  return (
    <search className="kb-filters" data-unfolded={unfolded || chosen}>
      <label className="kb-search">
        <Search size={14} aria-hidden />
        <input
          ref={searchRef}
          type="search"
          aria-label="Search tickets"
          placeholder="Search"
          value={filters.query}
          onChange={(event) => onChange({ ...filters, query: event.target.value })}
          onKeyDown={(event) => {
            if (event.key !== 'ArrowDown' || event.nativeEvent.isComposing) return
            event.preventDefault()
            onLeave()
          }}
        />
      </label>
      <IconButton
        icon={ListFilter}
        label="Filters"
        aria-expanded={unfolded || chosen}
        onClick={() => setUnfolded(!unfolded)}
      />
      <div className="kb-filter-selects">
        {select('assignee', 'Assignee', [{ value: UNASSIGNED, label: 'Unassigned' }, ...assignees])}
        {select('priority', 'Priority', usePriorityOptions())}
        {select('label', 'Label', labels)}
        {isFiltered(filters) && (
          <Button variant="ghost" onClick={() => onChange(NO_FILTERS)}>
            Clear
          </Button>
        )}
      </div>
    </search>
  )
}
