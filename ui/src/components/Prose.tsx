import { Fragment, type MouseEvent, memo, type ReactNode, useMemo, useRef } from 'react'
import { withSlots } from '../attachments/references'
import { Slots } from '../attachments/Slots'
import { Markdown } from '../console/components'
import { type Named, referenceTo } from '../data/model'
import { useInfo, useOpenTicket } from '../data/runtime'
import { prepareMarkdown, withImagesAsLinks } from '../lib/markdown'
import { keyOfUrl, keyPattern, ticketUrl } from '../lib/ticket-links'

/** Opens a clicked ticket link in place, unless the click asks for a new browser tab. */
function useFollowLink(): (event: MouseEvent) => void {
  const open = useOpenTicket()
  return (event) => {
    const link = event.target instanceof Element ? event.target.closest('a') : null
    const key = link && keyOfUrl(link.href)
    if (!key || event.metaKey || event.ctrlKey || event.shiftKey) return
    event.preventDefault()
    event.stopPropagation()
    open(key)
  }
}

/** Matches the keys of this board, those from before a change of prefix included. */
function useKeyPattern(): RegExp {
  const info = useInfo()
  const prefixes = JSON.stringify(info ? [info.id_prefix, ...info.key_prefixes] : [])
  return useMemo(() => keyPattern(JSON.parse(prefixes)), [prefixes])
}

/** Markdown in which ticket keys are links, and attached files are pictures or downloads. */
export const Prose = memo(function Prose({ children }: { children: string }) {
  const keys = useKeyPattern()
  const prose = useRef<HTMLDivElement>(null)
  const rendered = useMemo(() => {
    const { source, references } = withSlots(children)
    // A link that served as a slot must not be reused for another text.
    return (
      <Fragment key={references.length > 0 ? children : ''}>
        <Markdown>{prepareMarkdown(withImagesAsLinks(source), keys)}</Markdown>
        <Slots within={prose} references={references} />
      </Fragment>
    )
  }, [children, keys])
  return (
    <div ref={prose} className="kb-prose" onClickCapture={useFollowLink()}>
      {rendered}
    </div>
  )
})

interface TicketLinkProps {
  to: Named
  className?: string
  tabIndex?: number
  children?: ReactNode
}

export function TicketLink({ to, className = 'kb-link', tabIndex, children = to.key }: TicketLinkProps) {
  const follow = useFollowLink()
  const reference = referenceTo(useInfo(), to)
  return (
    <a className={className} href={ticketUrl(reference)} tabIndex={tabIndex} onClick={follow}>
      {children}
    </a>
  )
}

/** A link with a ticket's key and, as `children`, its title. */
export function TicketName({ to, children }: Pick<TicketLinkProps, 'to' | 'children'>) {
  return (
    <TicketLink to={to} className="kb-ticket-name">
      <span className="kb-key">{to.key}</span> {children}
    </TicketLink>
  )
}

/** The first keys of some tickets, as links, and how many more there are. */
export function Keys({ total, keys }: { total: number; keys: string[] }) {
  return (
    <>
      <LinkedText>{keys.join(', ')}</LinkedText>
      {total > keys.length && ` and ${total - keys.length} more`}
    </>
  )
}

/** Plain text in which ticket keys are links. */
export function LinkedText({ children: text }: { children: string }) {
  const keys = useKeyPattern()
  const parts: ReactNode[] = []
  let copied = 0
  for (const { 1: key, index } of text.matchAll(keys)) {
    if (!key) continue
    parts.push(text.slice(copied, index), <TicketLink key={index} to={{ key }} />)
    copied = index + key.length
  }
  return [...parts, text.slice(copied)]
}
