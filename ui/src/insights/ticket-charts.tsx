import { Person, stageOf } from '../components/marks'
import { TicketName } from '../components/Prose'
import { Section } from '../components/Section'
import { columnLabel, type Row, referenceTo } from '../data/model'
import { useInfo, useOpenTicket } from '../data/runtime'
import { counted } from '../lib/text'
import { dayWords, duration, type Metrics, PERCENTILES, startOf } from './figures'
import { Plot, type Scales } from './Plot'
import { AsTable } from './tables'

const LABEL_HEIGHT = 13

type Subject = Pick<Row, 'id' | 'key' | 'title'>

interface Point {
  ticket: Subject
  at: number
  seconds: number
  stage: string
}

/** Tickets as points that open them, against the percentiles of the cycle time. */
function Points({ points, cycle, x, y }: Scales & { points: Point[]; cycle: Metrics['cycle_time'] }) {
  const info = useInfo()
  const open = useOpenTicket()
  const [left = 0, right = 0] = x.range()
  const levels = PERCENTILES.map((name) => ({ name, top: y(cycle[name] ?? 0) }))
  const isClear = (top: number, at: number) => top - (levels[at + 1]?.top ?? -LABEL_HEIGHT) >= LABEL_HEIGHT
  return (
    <>
      {cycle.count > 0 &&
        levels.map(({ name, top }, at) => (
          <g key={name} className="kb-percentile" transform={`translate(0 ${top})`}>
            <line x1={left} x2={right} />
            {isClear(top, at) && (
              <text x={left + 4} y={-3}>
                {name.slice(1)}%
              </text>
            )}
          </g>
        ))}
      {points.map(({ ticket, at, seconds, stage }) => (
        // biome-ignore lint/a11y/noStaticElementInteractions: the chart's table has the same links for the keys
        <circle
          key={ticket.id}
          className="kb-point"
          data-stage={stage}
          cx={x(at)}
          cy={y(seconds)}
          r={4}
          onClick={() => open(referenceTo(info, ticket))}
        >
          <title>{`${ticket.key} ${ticket.title}: ${duration(seconds)}`}</title>
        </circle>
      ))}
    </>
  )
}

const highestOf = (points: Point[], { p95 }: Metrics['cycle_time']): number =>
  Math.max(p95 ?? 0, ...points.map(({ seconds }) => seconds))

const nameOf = (ticket: Subject) => <TicketName to={ticket}>{ticket.title}</TicketName>

export function CycleTimes({ metrics }: { metrics: Metrics }) {
  const { finished, done, cycle_time: cycle, throughput, since, until } = metrics
  const points = finished.flatMap((ticket) =>
    typeof ticket.cycle_seconds === 'number'
      ? { ticket, at: Date.parse(ticket.done_at), seconds: ticket.cycle_seconds, stage: 'done' }
      : [],
  )
  const summary =
    cycle.count > 0
      ? `Of ${counted(cycle.count, 'ticket')}, ${PERCENTILES.map((name) => `${name.slice(1)}% within ${duration(cycle[name])}`).join(', ')}.`
      : 'No ticket that was started was done in this period.'
  return (
    <Section title="Cycle time" count="From first active to done">
      <Plot
        timed
        summary={summary}
        span={[Date.parse(since), Date.parse(until)]}
        labels={throughput.map(({ date }) => ({
          at: startOf(date).getTime(),
          text: dayWords(startOf(date)),
        }))}
        highest={highestOf(points, cycle)}
      >
        {(scales) => <Points points={points} cycle={cycle} {...scales} />}
      </Plot>
      <p className="kb-legend">
        {summary} {finished.length < done && `The latest ${finished.length.toLocaleString('en')} are drawn.`}
      </p>
      <AsTable
        label="Finished tickets"
        head={['Ticket', 'Done', 'Cycle time', 'Lead time']}
        rows={finished.map((ticket) => [
          ticket.id,
          nameOf(ticket),
          dayWords(new Date(ticket.done_at)),
          duration(ticket.cycle_seconds),
          duration(ticket.lead_seconds),
        ])}
      />
    </Section>
  )
}

export function AgingWork({
  metrics: { aging, in_progress, columns, cycle_time: cycle },
}: {
  metrics: Metrics
}) {
  const info = useInfo()
  const lanes = columns
    .map((column) => ({ ...column, tickets: aging.filter(({ status }) => status === column.id) }))
    .filter(({ tickets }) => tickets.length > 0)
  // A column's tickets stand side by side, so that those of one age do not hide each other.
  const points = lanes.flatMap(({ id, tickets }, lane) =>
    tickets.flatMap((ticket, place) =>
      typeof ticket.age_seconds === 'number'
        ? {
            ticket,
            at: lane + 0.8 * ((place + 0.5) / tickets.length - 0.5),
            seconds: ticket.age_seconds,
            stage: stageOf(info, id),
          }
        : [],
    ),
  )
  const late = points.filter(({ seconds }) => seconds > (cycle.p85 ?? Number.POSITIVE_INFINITY)).length
  const summary = [
    in_progress > 0 ? `${counted(in_progress, 'ticket')} in progress.` : 'Nothing is in progress.',
    late > 0 && `${late.toLocaleString('en')} past the time within which 85% were done.`,
    aging.length < in_progress && `The oldest ${aging.length.toLocaleString('en')} are drawn.`,
  ]
    .filter(Boolean)
    .join(' ')
  return (
    <Section title="Aging work" count="Time since it was started">
      <Plot
        timed
        summary={summary}
        span={[-0.5, Math.max(1, lanes.length) - 0.5]}
        labels={lanes.map(({ label }, at) => ({ at, text: label }))}
        highest={highestOf(points, cycle)}
      >
        {(scales) => <Points points={points} cycle={cycle} {...scales} />}
      </Plot>
      <p className="kb-legend">{summary}</p>
      <AsTable
        label="Tickets in progress"
        head={['Ticket', 'Status', 'Assignee', 'Age']}
        rows={aging.map((ticket) => [
          ticket.id,
          nameOf(ticket),
          columnLabel(info, ticket.status),
          ticket.assignee && <Person key={ticket.id} name={ticket.assignee} />,
          duration(ticket.age_seconds),
        ])}
      />
    </Section>
  )
}
