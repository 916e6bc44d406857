import { type ReactNode, useId } from 'react'

interface SectionProps {
  title: string
  count?: ReactNode
  action?: ReactNode
  children: ReactNode
}

export function Section({ title, count, action, children }: SectionProps) {
  const id = useId()
  return (
    <section className="kb-section" aria-labelledby={id}>
      <div className="kb-section-head">
        <h3 id={id}>{title}</h3>
        <span className="kb-count">{count}</span>
        {action}
      </div>
      {children}
    </section>
  )
}
