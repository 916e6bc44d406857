import type { Activity, Comment, Ticket } from '../data/model'

export interface Thread {
  root: Comment
  replies: Comment[]
}

/** A change, the start of a thread, or the place in time of a reply, which is drawn with its thread. */
type Item = { id: string } & ({ entry: Activity } | { thread: Thread; reply?: Comment })

/** Everything that happened, oldest first. A reply whose parent is missing starts a thread of its own. */
export function itemsOf({ activity, comments }: Ticket): Item[] {
  const postings = activity.filter(({ type }) => type === 'comment.created')
  const seqOf = new Map(postings.map(({ comment_id, seq }) => [comment_id, seq]))
  const threads = new Map<string, Thread>()
  const said = comments.map((comment) => {
    const earlier = threads.get(comment.parent_id ?? '')
    const thread = earlier ?? { root: comment, replies: [] }
    if (earlier) earlier.replies.push(comment)
    else threads.set(comment.id, thread)
    const { id, created_at: at } = comment
    return { id, at, seq: seqOf.get(id) ?? 0, thread, reply: earlier && comment }
  })
  // A decision's own comments already say that it was asked or closed.
  const told = ({ type, changes, undo }: Activity) =>
    (type === 'comment.created' && !undo) || (changes?.length === 1 && changes[0]?.field === 'waiting')
  const changes = activity
    .filter((entry) => !told(entry))
    .map((entry) => ({ id: entry.id, at: entry.at, seq: entry.seq, entry }))
  // The entries of one commit share their time.
  return [...changes, ...said].sort((a, b) => Date.parse(a.at) - Date.parse(b.at) || a.seq - b.seq)
}

/**
 * The items to draw while the first `folded` are folded away, and how many are hidden.
 *
 * A folded thread stays if it has a later reply or is `wanted`. A reply stays as a pointer to itself if it is
 * the last of its thread, and something else is drawn between the two.
 */
export function drawnOf(items: Item[], folded: number, wanted: (thread: Thread) => boolean) {
  const lively = new Set(items.slice(folded).map((item) => 'thread' in item && item.thread))
  const unfolded = items.filter(
    (item, at) => at >= folded || ('thread' in item && (lively.has(item.thread) || wanted(item.thread))),
  )
  const drawn: Item[] = []
  for (const item of unfolded) {
    const last = drawn.at(-1)
    const isAtHand = (thread: Thread) => !!last && 'thread' in last && last.thread === thread
    if (
      'entry' in item ||
      !item.reply ||
      (item.reply === item.thread.replies.at(-1) && !isAtHand(item.thread))
    )
      drawn.push(item)
  }
  return { drawn, hidden: items.length - unfolded.length }
}
