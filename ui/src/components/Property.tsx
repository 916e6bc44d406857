import type { ReactNode } from 'react'

export function Property({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  )
}

/** Those of `facts` that have a value. */
export function Properties({ facts }: { facts: Record<string, ReactNode> }) {
  return Object.entries(facts).map(
    ([name, value]) =>
      value && (
        <Property key={name} name={name}>
          {value}
        </Property>
      ),
  )
}
