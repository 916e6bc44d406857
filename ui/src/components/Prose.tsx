import { type MouseEvent, memo, type ReactNode, useMemo } from 'react'
import { Markdown } from '../console/components'
import { useInfo, useOpenTicket } from '../data/runtime'
import { keyOfUrl, keyPattern, linkKeys, ticketUrl } from '../lib/ticket-links'

/** Opens a clicked ticket link in place, unless the click asks for a new browser tab. */
function useFollowLink(): (event: MouseEvent) => void {
  const open = useOpenTicket()
  return (event) => {
    const link = event.target instanceof Element ? event.target.closest('a') : null
    const key = link && keyOfUrl(link.href)
    if (!key || !open || event.metaKey || event.ctrlKey || event.shiftKey) return
    event.preventDefault()
    event.stopPropagation()
    open(key)
  }
}

/** Markdown in which ticket keys are links. */
export const Prose = memo(function Prose({ children }: { children: string }) {
  const prefix = useInfo()?.id_prefix
  const rendered = useMemo(
    () => <Markdown>{prefix ? linkKeys(children, prefix) : children}</Markdown>,
    [children, prefix],
  )
  return (
    <div className="kb-prose" onClickCapture={useFollowLink()}>
      {rendered}
    </div>
  )
})

interface TicketLinkProps {
  ticketKey: string
  className?: string
  children?: ReactNode
}

export function TicketLink({ ticketKey, className = 'kb-link', children = ticketKey }: TicketLinkProps) {
  const follow = useFollowLink()
  if (!useOpenTicket()) return <span className={className}>{children}</span>
  return (
    <a className={className} href={ticketUrl(ticketKey)} onClick={follow}>
      {children}
    </a>
  )
}

/** Plain text in which ticket keys are links. */
export function LinkedText({ children: text }: { children: string }) {
  const prefix = useInfo()?.id_prefix
  const parts: ReactNode[] = []
  let copied = 0
  for (const { 1: key, index } of prefix ? text.matchAll(keyPattern(prefix)) : []) {
    if (!key) continue
    parts.push(text.slice(copied, index), <TicketLink key={index} ticketKey={key} />)
    copied = index + key.length
  }
  return [...parts, text.slice(copied)]
}
