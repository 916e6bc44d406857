import { nearText } from '../lib/dates'
import { capitalized } from '../lib/text'
import { costText, dollars, tokensText } from '../work/cost'
import type { Runner } from './runs'

const NEARLY_FULL = 0.9

function Gauge({ name, share, children }: { name: string; share: number; children: string }) {
  return (
    <div className="kb-gauge">
      <span>{name}</span> <span className="kb-faint">{children}</span>
      <div aria-hidden data-tone={share >= NEARLY_FULL ? 'warn' : undefined}>
        <div style={{ width: `${Math.min(share, 1) * 100}%` }} />
      </div>
    </div>
  )
}

/** How much of its budget, and of each plan's window, a run has used. */
export function Gauges({ runner: { budget, cost, windows } }: { runner: Runner }) {
  const { usd, tokens, ticket_usd, ticket_tokens, window_percent } = budget
  const perTicket = [ticket_usd && dollars(ticket_usd), ticket_tokens && tokensText(ticket_tokens)]
  const ticketLimit = perTicket.filter(Boolean).join(' or ')
  return (
    <>
      {!!usd && (
        <Gauge name="Budget in money" share={(cost.cost_usd ?? 0) / usd}>
          {`${costText({ ...cost, tokens: undefined }) || 'none reported yet'}, of ${dollars(usd)}`}
        </Gauge>
      )}
      {!!tokens && (
        <Gauge name="Budget in tokens" share={(cost.tokens ?? 0) / tokens}>
          {`${tokensText(cost.tokens ?? 0)} of ${tokensText(tokens)}`}
        </Gauge>
      )}
      {windows.map(({ host, used_percent, resets_at }) => (
        <Gauge key={host} name={`${capitalized(host)}’s window`} share={used_percent / 100}>
          {[
            `${Math.round(used_percent)}% used`,
            window_percent && `the run stops at ${window_percent}%`,
            resets_at && `resets ${nearText(resets_at)}`,
          ]
            .filter(Boolean)
            .join(', ')}
        </Gauge>
      ))}
      {ticketLimit && <p className="kb-hint">You are asked when a ticket has cost {ticketLimit}.</p>}
    </>
  )
}
