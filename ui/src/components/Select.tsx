import { ChevronDown } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'

export interface Option {
  value: string
  label: string
}

interface SelectProps extends Omit<ComponentProps<'select'>, 'onChange'> {
  value: string
  options: Option[]
  icon?: ReactNode
  onChange(value: string): void
}

/** A native select. A value that is no longer offered stays selected, as written. */
export function Select({ value, options, icon, onChange, ...props }: SelectProps) {
  const offered = new Map(options.map((option) => [option.value, option.label]))
  if (!offered.has(value)) offered.set(value, value)
  return (
    <span className="kb-select" data-chosen={value !== ''}>
      {icon && <span className="kb-select-icon">{icon}</span>}
      <select value={value} onChange={(event) => onChange(event.target.value)} {...props}>
        {[...offered].map(([id, label]) => (
          <option key={id} value={id}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown size={14} aria-hidden />
    </span>
  )
}
