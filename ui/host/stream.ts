import { EventSourceParserStream } from 'eventsource-parser/stream'
import { randomId } from '../src/lib/text'
import { bearing, forget, identifyBoard, tokens } from './login'

const RETRY_MS = 1000

/** What a stream has reached. */
export interface Link {
  board: string
  /** Names one unbroken connection, and is absent without a login. Events may be missed between two. */
  id?: string
}

export interface StreamListener {
  onData(data: string): void
  /** Null while no board answers. */
  onLink(link: Link | null): void
}

async function readOnce(url: string, { onData, onLink }: StreamListener, signal: AbortSignal): Promise<void> {
  const board = await identifyBoard(signal)
  const token = tokens.get()[board]
  if (!token) return onLink({ board })
  const { ok, status, body } = await fetch(url, { headers: bearing(token), signal })
  if (status === 401) return forget(token)
  if (!ok || !body) return onLink(null)
  onLink({ board, id: randomId() })
  await body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .pipeTo(new WritableStream({ write: ({ data }) => onData(data) }))
  onLink(null)
}

function pause(cutShort: AbortSignal): Promise<unknown> | undefined {
  if (cutShort.aborted) return
  return new Promise((resume) => {
    setTimeout(resume, RETRY_MS)
    cutShort.addEventListener('abort', resume)
  })
}

/** Keeps an event stream open until `stopped`. A new login connects at once: a hidden tab's timers are slow. */
export async function keepStream(url: string, listener: StreamListener, stopped: AbortSignal): Promise<void> {
  while (!stopped.aborted) {
    const attempt = new AbortController()
    const abandon = () => attempt.abort()
    const stopWatching = tokens.subscribe(abandon)
    stopped.addEventListener('abort', abandon, { signal: attempt.signal })
    await readOnce(url, listener, attempt.signal).catch(() => stopped.aborted || listener.onLink(null))
    await pause(attempt.signal)
    stopWatching()
    abandon()
  }
}
