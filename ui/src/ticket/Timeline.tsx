import { Reply } from 'lucide-react'
import { useRef, useState } from 'react'
import { Button, IconButton } from '../components/Button'
import { CommentView } from '../components/CommentView'
import { EventLine } from '../components/EventLine'
import { Section } from '../components/Section'
import type { Activity, Comment, Ticket } from '../data/model'
import { focusAtEnd, reveal } from '../lib/focus'
import { useStore } from '../lib/store'
import { Composer, commentDraft } from './Composer'
import type { TicketProps } from './ticket-query'

const PAGE = 60

type Item = { at: string; entry: Activity } | { at: string; root: Comment; replies: Comment[] }

/** Changes and threads, oldest first. A reply whose parent is missing starts a thread of its own. */
function itemsOf({ activity, comments }: Ticket): Item[] {
  const threads = new Map<string, { at: string; root: Comment; replies: Comment[] }>()
  for (const comment of comments) {
    const thread = threads.get(comment.parent_id ?? '')
    if (thread) thread.replies.push(comment)
    else threads.set(comment.id, { at: comment.created_at, root: comment, replies: [] })
  }
  // A decision's own comments already say that it was asked or closed.
  const told = ({ type, changes }: Activity) =>
    type === 'comment.created' || (changes?.length === 1 && changes[0]?.field === 'waiting')
  const changes = activity.filter((entry) => !told(entry)).map((entry) => ({ at: entry.at, entry }))
  return [...changes, ...threads.values()].sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
}

export function Timeline({ ticket, query }: TicketProps) {
  const items = itemsOf(ticket)
  // Fixed when the ticket opens, so that new entries never push out what is being read.
  const [hidden, setHidden] = useState(Math.max(0, items.length - PAGE))
  return (
    <Section title="Activity">
      {hidden > 0 && (
        <Button onClick={() => setHidden(Math.max(0, hidden - PAGE))}>Show earlier ({hidden})</Button>
      )}
      <ol className="kb-timeline">
        {items.slice(hidden).map((item) =>
          'entry' in item ? (
            <li key={item.entry.id}>
              <Change entry={item.entry} />
            </li>
          ) : (
            <Thread
              key={item.root.id}
              root={item.root}
              replies={item.replies}
              ticket={ticket}
              query={query}
            />
          ),
        )}
      </ol>
    </Section>
  )
}

function Change({ entry }: { entry: Activity }) {
  const before = entry.changes?.find(({ field }) => field === 'description')?.from
  return (
    <EventLine entry={entry}>
      {typeof before === 'string' && before !== '' && (
        <details>
          <summary>Previous text</summary>
          <blockquote className="kb-source">{before}</blockquote>
        </details>
      )}
    </EventLine>
  )
}

function Thread({ root, replies, ticket, query }: TicketProps & { root: Comment; replies: Comment[] }) {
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
    <li className="kb-thread">
      <CommentView comment={root} action={reply} />
      {replies.length > 0 && (
        <ol className="kb-replies" aria-label="Replies">
          {replies.map((comment) => (
            <li key={comment.id}>
              <CommentView comment={comment} />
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
