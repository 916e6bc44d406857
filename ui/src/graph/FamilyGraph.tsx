import { useId, useMemo, useRef } from 'react'
import { ErrorText } from '../components/feedback'
import { StatusIcon } from '../components/marks'
import { TicketLink } from '../components/Prose'
import { Section } from '../components/Section'
import { columnLabel, isFinished, type LinkedTicket, type Row } from '../data/model'
import { useKeptQuery } from '../data/query'
import { useInfo, useRuntime } from '../data/runtime'
import { useNear } from '../lib/hooks'
import type { TicketProps } from '../ticket/ticket-query'
import { BlockersQuery, withParents } from './family'
import { type Edge, layOut, linesFor, sizeFor } from './layout'

type Member = Pick<Row, 'id' | 'key' | 'title' | 'status'>

interface NodeProps {
  row: Member
  blockers?: Member[]
  outside?: boolean
  place?: { left: number; top: number }
}

function Node({ row, blockers = [], outside, place }: NodeProps) {
  const status = columnLabel(useInfo(), row.status)
  const after = blockers.length > 0 ? `, after ${blockers.map(({ key }) => key).join(' and ')}` : ''
  const words = `${status}${after}${outside ? ', not a child' : ''}`
  const lines = linesFor(row.title)
  return (
    <li
      style={{ ...sizeFor(lines), ...place }}
      data-outside={outside || undefined}
      title={`${row.title} (${words})`}
    >
      <TicketLink to={row} className="kb-node">
        <StatusIcon status={row.status} />
        <span className="kb-key">{row.key}</span>{' '}
        <span className="kb-node-title" style={{ WebkitLineClamp: lines }}>
          {row.title}
        </span>
        <span className="kb-spoken"> ({words})</span>
      </TicketLink>
    </li>
  )
}

/** A wide graph has its first ticket anywhere along its top. */
function showStart(graph: HTMLElement | null): void {
  const first = graph?.querySelector('li')
  if (first) graph?.scrollTo(first.offsetLeft + (first.offsetWidth - graph.clientWidth) / 2, 0)
}

interface DependenciesProps {
  family: Row[]
  parents: LinkedTicket[]
}

function Dependencies({ family, parents }: DependenciesProps) {
  const runtime = useRuntime()
  const info = useInfo()
  const arrowhead = useId()
  const ids = JSON.stringify(family.map(({ id }) => id).sort())
  const query = useMemo(() => new BlockersQuery(runtime, JSON.parse(ids)), [runtime, ids])
  const { data: own, error } = useKeptQuery(query)
  const blockers = own && withParents(own, parents)

  const outsiders = [...(blockers?.values() ?? [])].flat()
  const members = new Map<string, Member>([...outsiders, ...family].map((row) => [row.id, row]))
  const edges = family
    .toSorted((one, other) => one.key.localeCompare(other.key, 'en', { numeric: true }))
    .flatMap((child) => (blockers?.get(child.id) ?? []).map(({ id }): Edge => [id, child.id]))
  const lines = Object.fromEntries(edges.flat().map((id) => [id, linesFor(members.get(id)?.title ?? '')]))
  const structure = JSON.stringify({ edges, lines })
  const { size, places, arrows } = useMemo(() => {
    const { edges, lines } = JSON.parse(structure)
    return layOut(edges, lines)
  }, [structure])
  if (arrows.length === 0) return <ErrorText>{error}</ErrorText>
  const unlinked = family.filter(({ id }) => !places.some((place) => place.id === id))

  return (
    <Section title="Order of work" count="An arrow leads from a blocker">
      <div ref={showStart} className="kb-graph">
        <div className="kb-graph-canvas" style={size}>
          <svg {...size} aria-hidden="true">
            <marker id={arrowhead} markerWidth="6" markerHeight="6" refX="5" refY="3" orient="auto">
              <path d="M0 0 6 3 0 6z" />
            </marker>
            {arrows.map(({ from, to, path }) => (
              <path
                key={from + to}
                className="kb-arrow"
                d={path}
                data-met={isFinished(info, members.get(from)?.status)}
                markerEnd={`url(#${arrowhead})`}
              />
            ))}
          </svg>
          <ul>
            {places.map(({ id, left, top }) => {
              const row = members.get(id)
              const outside = !family.some((child) => child.id === id)
              return (
                row && (
                  <Node
                    key={id}
                    row={row}
                    blockers={blockers?.get(id)}
                    outside={outside}
                    place={{ left, top }}
                  />
                )
              )
            })}
          </ul>
        </div>
        <ul className="kb-graph-rest">
          {unlinked.map((row) => (
            <Node key={row.id} row={row} />
          ))}
        </ul>
      </div>
      <ErrorText>{error}</ErrorText>
    </Section>
  )
}

/** It takes a read for each child, which a long list of children above it may make needless. */
function OnceNear(props: DependenciesProps) {
  const place = useRef<HTMLDivElement>(null)
  return useNear(place) ? <Dependencies {...props} /> : <div ref={place} />
}

/** A parent's children and their blockers. While no child has one, the list of children says it all. */
export function FamilyGraph({ ticket: { children, blocked_by_tickets = [] } }: TicketProps) {
  return children.length > 0 && <OnceNear family={children} parents={blocked_by_tickets} />
}
