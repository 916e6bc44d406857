import type { ReactNode } from 'react'

/** The wrapper that styles.css is scoped to. Anything drawn outside a slot has to repeat it. */
export function Scope({ children }: { children: ReactNode }) {
  return (
    <div data-iii-ui="kanban" style={{ display: 'contents' }}>
      {children}
    </div>
  )
}
