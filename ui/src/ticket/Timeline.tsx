import { PencilLine, Reply } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { isMerge } from '../components/activity-words'
import { Button, IconButton } from '../components/Button'
import { EventLine } from '../components/EventLine'
import { Banner } from '../components/feedback'
import { Avatar, displayName } from '../components/marks'
import { Section } from '../components/Section'
import { Time } from '../components/Time'
import type { Activity, Comment } from '../data/model'
import { focusAtEnd, reveal } from '../lib/focus'
import { useStore } from '../lib/store'
import { Composer } from './Composer'
import { commentDraft, editDraft } from './comment-draft'
import { EditableComment } from './EditableComment'
import type { TicketProps } from './ticket-query'
import { drawnOf, itemsOf, type Thread } from './timeline-items'

const PAGE = 60

// How much of each ticket's timeline was folded when it was left, so that Back finds the same entries.
const foldedOf = new Map<string, number>()

export function Timeline({ ticket, query, action }: TicketProps & { action: ReactNode }) {
  const items = itemsOf(ticket)
  // Fixed when the ticket opens, so that new entries never push out what is being read.
  const [folded, setFolded] = useState(foldedOf.get(ticket.id) ?? Math.max(0, items.length - PAGE))
  useEffect(() => void foldedOf.set(ticket.id, folded), [ticket.id, folded])
  // The comments that had an unsent reply or edit when the ticket opened.
  const [drafted] = useState(() =>
    ticket.comments.filter(
      ({ id }) => commentDraft(ticket.id, id).get().body || editDraft(ticket.id, id).get(),
    ),
  )
  const list = useRef<HTMLOListElement>(null)
  const { drawn, hidden } = drawnOf(items, folded, ({ root }) =>
    drafted.some(({ id, parent_id }) => id === root.id || parent_id === root.id),
  )
  const find = (id: string) => list.current?.querySelector<HTMLElement>(`[data-place="${CSS.escape(id)}"]`)
  const show = (id: string) => {
    find(id)?.scrollIntoView({ block: 'start' })
    find(id)?.focus({ preventScroll: true })
  }
  const resume = (id: string) => focusAtEnd(find(id)?.querySelector('textarea') ?? null)

  return (
    <Section title="Activity" action={action}>
      {hidden > 0 && (
        <div className="kb-actions">
          <Button onClick={() => setFolded(Math.max(0, folded - PAGE))}>Show earlier ({hidden})</Button>
          {hidden > PAGE && (
            <Button variant="ghost" onClick={() => setFolded(0)}>
              Show all
            </Button>
          )}
        </div>
      )}
      <ol ref={list} className="kb-timeline">
        {drawn.map((item) => {
          if ('entry' in item) {
            return (
              <li key={item.id} data-place={item.id}>
                <Change entry={item.entry} />
              </li>
            )
          }
          const { id, thread, reply } = item
          if (!reply) return <ThreadView key={id} {...thread} ticket={ticket} query={query} />
          return <ReplyPointer key={id} reply={reply} onFollow={() => show(id)} />
        })}
      </ol>
      {drafted.map((comment) => (
        <UnsentPointer
          key={comment.id}
          ticketId={ticket.id}
          comment={comment}
          onFollow={() => resume(comment.id)}
        />
      ))}
    </Section>
  )
}

function UnsentPointer({
  ticketId,
  comment,
  onFollow,
}: {
  ticketId: string
  comment: Comment
  onFollow(): void
}) {
  const isReply = useStore(commentDraft(ticketId, comment.id)).body !== ''
  const edit = useStore(editDraft(ticketId, comment.id))
  if (!isReply && edit?.text === edit?.base) return null
  return (
    <Banner tone="neutral" icon={PencilLine} actions={<Button onClick={onFollow}>Go to it</Button>}>
      You have an {isReply ? 'unsent reply to' : 'unsaved edit of'} a comment above.
    </Banner>
  )
}

function ReplyPointer({ reply, onFollow }: { reply: Comment; onFollow(): void }) {
  return (
    <li>
      <div className="kb-event">
        <Avatar name={reply.author} />
        <div>
          <b>{displayName(reply.author)}</b>{' '}
          <button type="button" className="kb-link" onClick={onFollow}>
            replied in an earlier thread
          </button>{' '}
          <Time at={reply.created_at} />
        </div>
      </div>
    </li>
  )
}

function Change({ entry }: { entry: Activity }) {
  const texts = entry.changes?.filter(({ field }) => field === 'description' || field === 'result')
  return (
    <EventLine entry={entry}>
      {texts?.map(
        ({ field, from }) =>
          typeof from === 'string' &&
          from !== '' && (
            <details key={field}>
              <summary>
                {isMerge(entry)
                  ? `The ${field} that lost`
                  : `Previous ${field === 'result' ? field : 'text'}`}
              </summary>
              <blockquote className="kb-source">{from}</blockquote>
            </details>
          ),
      )}
    </EventLine>
  )
}

function ThreadView({ root, replies, ticket, query }: TicketProps & Thread) {
  const [replying, setReplying] = useState(false)
  const drafted = useStore(commentDraft(ticket.id, root.id)).body !== ''
  const button = useRef<HTMLButtonElement>(null)
  const leave = () => {
    setReplying(false)
    button.current?.focus()
  }
  const reply = !ticket.deleted_at && (
    <IconButton ref={button} icon={Reply} label="Reply" onClick={() => setReplying(true)} />
  )
  return (
    <li className="kb-thread" data-place={root.id}>
      <EditableComment comment={root} action={reply} ticket={ticket} query={query} />
      {replies.length > 0 && (
        <ol className="kb-replies" aria-label="Replies">
          {replies.map((comment) => (
            <li key={comment.id} data-place={comment.id} tabIndex={-1}>
              <EditableComment comment={comment} ticket={ticket} query={query} />
            </li>
          ))}
        </ol>
      )}
      {(replying || drafted) && (
        <div onFocusCapture={() => setReplying(true)}>
          <Composer
            ref={replying ? startWriting : undefined}
            parentId={root.id}
            ticket={ticket}
            query={query}
            onLeave={leave}
          />
        </div>
      )}
    </li>
  )
}

function startWriting(field: HTMLTextAreaElement | null): void {
  const composer = field?.closest<HTMLElement>('.kb-composer')
  if (!composer || composer.contains(document.activeElement)) return
  focusAtEnd(field)
  reveal(composer)
}
