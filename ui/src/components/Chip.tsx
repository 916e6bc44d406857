import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'

export interface ChipProps {
  tone?: 'neutral' | 'accent' | 'ok' | 'warn' | 'alert' | 'bare'
  icon?: LucideIcon
  /** Said and shown on hover in place of a text that is too short to explain itself. */
  meaning?: string
  children: ReactNode
}

export function Chip({ tone = 'neutral', icon: Icon, meaning, children }: ChipProps) {
  const explained = meaning && { role: 'img', 'aria-label': meaning, title: meaning }
  return (
    <span className="kb-chip" data-tone={tone} {...explained}>
      {Icon && <Icon size={12} aria-hidden />}
      <span>{children}</span>
    </span>
  )
}
