import type { Cost } from '../data/model'

export const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`

export function tokensText(count: number): string {
  if (count < 10_000) return `${count} tokens`
  return count < 999_500 ? `${Math.round(count / 1e3)}k tokens` : `${(count / 1e6).toFixed(1)}M tokens`
}

/** Empty if no host has reported anything. Money that some attempts lack is only a lower bound. */
export function costText({ cost_usd, tokens, unpriced }: Cost): string {
  const money = typeof cost_usd === 'number' && `${unpriced ? 'at least ' : ''}${dollars(cost_usd)}`
  return [money, typeof tokens === 'number' && tokensText(tokens)].filter(Boolean).join(', ')
}
