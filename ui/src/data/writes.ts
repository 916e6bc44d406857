import { randomId } from '../lib/text'
import type { Call } from './api'
import { codeOf, isRefusal, OFFLINE, UNCONFIRMED } from './failures'
import { type Kind, namesOf } from './groupings'
import type { Live } from './live'
import type { Decision, FunctionName, Reply, Request, Row, Ticket } from './model'
import { me } from './people'

/** A ticket as it was on the screen when the person acted. */
type Seen = Pick<Row, 'id' | 'status' | 'updated_at' | 'claim'>
type Judged = Pick<Row, 'id' | 'updated_at' | 'work'>
export type TicketFields = Omit<Request<'ticket::update'>, 'id'>
/** A place on the board. With no neighbour and no index it is the end of the lane. */
export type Place = Pick<Request<'ticket::move'>, 'status' | 'before_id' | 'after_id'> & { index?: 0 }

type Managing = `${Kind}::update` | `project::${'archive' | 'restore'}` | `release::${'reopen' | 'delete'}`

const asActor = () => ({ actor: me(), ticket: 'summary' }) as const
const asAuthor = () => ({ author: me(), ticket: 'summary' }) as const

const verdictOn = ({ id, updated_at, work }: Judged) => ({
  id,
  head: work?.head,
  if_unchanged_since: updated_at,
  idempotency_key: randomId(),
  ...asActor(),
})

export function createWrites(call: Call, read: Call, ticketNow: (id: string) => Promise<Ticket>, live: Live) {
  let queue: Promise<unknown> = Promise.resolve()

  /**
   * The one way out for a write: in the order made, and once more if no reply comes.
   *
   * So every request must be safe to repeat. After a failure, `landed` can find that an earlier try took.
   */
  function send<Name extends FunctionName, Result = Reply<Name>>(
    name: Name,
    requestInTurn: () => Request<Name>,
    landed?: (error: unknown) => Promise<Result | undefined>,
  ): Promise<Reply<Name> | Result> {
    const turn = queue.then(async () => {
      // A write queued while offline could land long after it was reported as failed.
      if (live.isOffline()) throw OFFLINE
      const request = requestInTurn()
      const repeat = (error: unknown) =>
        isRefusal(error) || live.isOffline() ? Promise.reject(error) : call(name, request)
      try {
        return await call(name, request).catch(repeat)
      } catch (error) {
        const result = live.isOffline() ? undefined : await landed?.(error).catch(() => undefined)
        if (result) return result
        throw isRefusal(error) ? error : UNCONFIRMED
      }
    })
    queue = turn.catch(() => {})
    return turn
  }

  // A quick second change is made before the screen shows the first, which must not count against it.
  const ownChanges = new Map<string, string>()
  function guardOn(field: 'status' | 'assignee', { id, updated_at }: Seen) {
    const key = `${field} of ${id}`
    return {
      since: () => [updated_at, ownChanges.get(key) ?? ''].sort()[1],
      passed: <T extends { updated_at: string }>(row: T): T => {
        ownChanges.set(key, row.updated_at)
        return row
      },
    }
  }

  const update = (id: string, fields: () => TicketFields) =>
    send('ticket::update', () => ({ id, idempotency_key: randomId(), ...fields(), ...asActor() }))

  return {
    /** Under a key that was used before, this returns the ticket that was made then. */
    create: (fields: Request<'ticket::create'>) =>
      send('ticket::create', () => ({
        idempotency_key: randomId(),
        ...fields,
        actor: me(),
      })) as Promise<Ticket>,

    update: (id: string, fields: TicketFields) => update(id, () => fields),

    assign(seen: Seen, assignee: string) {
      const guard = guardOn('assignee', seen)
      return update(seen.id, () => ({ assignee, if_unchanged_since: guard.since() })).then(guard.passed)
    },

    move(seen: Seen, place: Place) {
      const guard = guardOn('status', seen)
      const request = () => ({
        id: seen.id,
        ...place,
        if_unchanged_since: guard.since(),
        idempotency_key: randomId(),
        ...asActor(),
      })
      const landed = async (error: unknown) => {
        if (isRefusal(error) || seen.status === place.status) return undefined
        const ticket = await ticketNow(seen.id)
        return ticket.status === place.status ? ticket : undefined
      }
      return send('ticket::move', request, landed).then(guard.passed) as Promise<Row>
    },

    accept: (seen: Judged) => send('ticket::accept', () => verdictOn(seen)),

    land: (seen: Judged) => send('ticket::land', () => verdictOn(seen)),

    revert: (seen: Judged, comment: string, idempotency_key: string) =>
      send('ticket::revert', () => ({ ...verdictOn(seen), comment, idempotency_key })),

    reject: (
      seen: Judged,
      reasons: Pick<Request<'ticket::reject'>, 'comment' | 'remarks' | 'uncheck' | 'fresh'>,
    ) =>
      send(
        'ticket::reject',
        () => ({ ...verdictOn(seen), ...reasons }),
        async (error) => {
          if (isRefusal(error)) return undefined
          const ticket = await ticketNow(seen.id)
          const last = ticket.comments.at(-1)
          const isThis =
            last?.author === me() &&
            last.created_at > seen.updated_at &&
            last.body.startsWith(reasons.comment ?? '')
          return isThis ? ticket : undefined
        },
      ),

    stopAgent: (id: string) =>
      send(
        'attempt::stop',
        () => ({ id, ...asActor() }),
        () => ticketNow(id).then((ticket) => (ticket.paused ? ticket : undefined)),
      ),

    startRun: () => send('runner::start', () => ({})),

    pauseRun: (runner: string) => send('runner::pause', () => ({ runner })),

    resumeRun: (runner: string) => send('runner::resume', () => ({ runner })),

    stopRun: (runner: string, drain: boolean) => send('runner::stop', () => ({ runner, drain })),

    moveColumn: (from: string, to: string) => send('column::move', () => ({ from, to, actor: me() })),

    /** The second try of a lost reply is refused as a namesake of the first, which is not among the `known`. */
    createGrouping: (kind: Kind, fields: Request<`${Kind}::create`>, known: string[]) =>
      send(
        `${kind}::create`,
        () => fields,
        async () =>
          namesOf(await read('config::info', {}), kind).find(
            ({ id, name }) => name === fields.name.trim() && !known.includes(id),
          ),
      ),

    manage: <Name extends Managing>(name: Name, request: Request<Name>) =>
      send(
        name,
        () => request,
        async (error) => (name === 'release::delete' && codeOf(error) === 'RELEASE_NOT_FOUND') || undefined,
      ),

    ship: (id: string, move_open_to?: string) =>
      send(
        'release::ship',
        () => ({ id, move_open_to, actor: me() }),
        async () => (await read('config::info', {})).releases.find((one) => one.id === id && one.closed),
      ),

    convertLabel: (request: Request<'label::convert'>) =>
      send('label::convert', () => ({ ...request, actor: me() })),

    remove: (id: string) => send('ticket::delete', () => ({ id, ...asActor() })),

    restore: (id: string) => send('ticket::restore', () => ({ id, ...asActor() })),

    attach: async (fields: Request<'attachment::add'> & { idempotency_key: string }) =>
      (await send('attachment::add', () => ({ ...fields, ...asActor() }))).attachment,

    detach: (id: string) =>
      send(
        'attachment::remove',
        () => ({ id, ...asActor() }),
        async (error) => codeOf(error) === 'ATTACHMENT_NOT_FOUND' || undefined,
      ),

    batch: (request: Request<'batch'> & { idempotency_key: string }) =>
      send('batch', () => ({ ...request, actor: me() })),

    undo: (id: string) => send('board::undo', () => ({ id, actor: me() })),

    release: ({ id, claim, updated_at }: Seen) =>
      send(
        'ticket::unclaim',
        () => ({ id, claim_id: claim?.id, if_unchanged_since: updated_at, ...asActor() }),
        () => ticketNow(id).then((ticket) => (ticket.claim || ticket.assignee ? undefined : ticket)),
      ),

    /** Under a key that was used before, this returns the comment that was posted then. */
    comment: async (fields: Request<'comment::create'> & { idempotency_key: string }) =>
      (await send('comment::create', () => ({ ...fields, ...asAuthor() }))).comment,

    editComment: (id: string, body: string) => send('comment::update', () => ({ id, body, ...asAuthor() })),

    redactComment: (id: string, attachments: boolean) =>
      send('comment::redact', () => ({ id, attachments, ...asAuthor() })),

    redactText: (fields: Pick<Request<'ticket::redact'>, 'id' | 'text' | 'dry_run'>) =>
      send('ticket::redact', () => ({ ...fields, ...asActor() })),

    recover: (discard: boolean) => send('board::recover', () => ({ discard })),

    answer: ({ id, ticket_id }: Decision, choice?: string, text?: string) =>
      send(
        'decision::answer',
        () => ({ id, choice, text, ...asAuthor() }),
        async () => {
          const given = (await ticketNow(ticket_id)).decisions?.find((other) => other.id === id)?.answer
          const isThis = (given?.choice ?? undefined) === choice && (given?.text ?? undefined) === text
          return isThis && given?.author === me() ? given : undefined
        },
      ),
  }
}
