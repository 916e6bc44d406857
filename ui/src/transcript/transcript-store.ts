import type { Api } from '../data/api'
import { explain } from '../data/failures'
import type { Reply } from '../data/model'
import type { Loaded } from '../data/query'
import { Store } from '../lib/store'

export type TranscriptEvent = Reply<'attempt::transcript'>['events'][number]

/** An event, with its result if it is a call or an edit that has one. */
export interface Line {
  event: TranscriptEvent
  result?: TranscriptEvent
}

// No event of the board tells of a new step, nor of a redaction that only the transcript needed.
const LOOK_MS = { running: 700, ended: 5000 }
const MOST_LINES = 30_000
/** How far back the call of a result is looked for. */
const MOST_BETWEEN = 200

function withEvents(earlier: Line[], events: TranscriptEvent[]): Line[] {
  const lines = [...earlier]
  for (const event of events) {
    const start = Math.max(0, lines.length - MOST_BETWEEN)
    const isItsCall = (line: Line) => line.event.call === event.call && line.event.type !== 'result'
    const place = event.type === 'result' ? lines.slice(start).map(isItsCall).lastIndexOf(true) : -1
    const call = place < 0 ? undefined : lines[start + place]
    if (call && !call.result) lines[start + place] = { event: call.event, result: event }
    else lines.push({ event })
  }
  return lines.length > MOST_LINES ? lines.slice(-MOST_LINES / 2) : lines
}

/** One attempt's transcript, which grows while it is followed. */
export class TranscriptStore extends Store<Loaded<Line[]>> {
  private cursor?: string
  private isRunning = false
  /** Does nothing while nobody follows. */
  lookNow = () => {}

  constructor(
    private readonly api: Api,
    private readonly ticket_id: string,
    private readonly attempt: string,
  ) {
    super({})
  }

  setRunning(isRunning: boolean): void {
    this.isRunning = isRunning
    this.lookNow()
  }

  protected override activate(): () => void {
    let timer: ReturnType<typeof setTimeout> | undefined
    let latest = 0
    const look = async () => {
      clearTimeout(timer)
      const own = ++latest
      const isStale = () => own !== latest
      const hasMore = !(document.hidden && this.get().data) && (await this.fetch(isStale))
      if (!isStale()) timer = setTimeout(look, hasMore ? 0 : LOOK_MS[this.isRunning ? 'running' : 'ended'])
    }
    this.lookNow = look
    look()
    return () => {
      latest++
      clearTimeout(timer)
      this.lookNow = () => {}
    }
  }

  /** Resolves to whether there is more. */
  private async fetch(isStale: () => boolean): Promise<boolean> {
    const { ticket_id, attempt, cursor: after } = this
    try {
      const page = await this.api.read('attempt::transcript', { ticket_id, attempt, after })
      if (isStale()) return false
      const { data, error } = this.get()
      if (page.cursor !== after || error) {
        this.set({ data: withEvents(page.from_start ? [] : (data ?? []), page.events) })
      }
      this.cursor = page.cursor
      return page.more
    } catch (error) {
      if (!isStale()) this.set({ data: this.get().data, error: explain(error) })
      return false
    }
  }
}
