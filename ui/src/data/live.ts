import type { Binding, Client, ConnectionState, Dispose } from '../console/types'
import { isRecord } from '../lib/shapes'
import { Store } from '../lib/store'
import type { ChangeEvent } from './model'

// The engine may announce new settings a moment before the worker has applied them.
const SETTINGS_LAG_MS = 1000

export const isOffline = (state: ConnectionState): boolean => state !== 'connected' && state !== 'connecting'

/** Listeners that share one trigger binding, which exists while there are any. */
class Channel<T> {
  private readonly listeners = new Set<(value: T) => void>()
  private unbind?: Dispose

  constructor(private readonly bind: () => Dispose) {}

  listen(listener: (value: T) => void): Dispose {
    this.listeners.add(listener)
    this.unbind ??= this.bind()
    return () => {
      this.listeners.delete(listener)
      if (this.listeners.size === 0) this.close()
    }
  }

  emit(value: T): void {
    for (const listener of [...this.listeners]) listener(value)
  }

  close(): void {
    this.unbind?.()
    this.unbind = undefined
  }
}

/** Tells every pane of this tab what changed, and when to read everything again. */
export class Live {
  readonly connection = new Store<ConnectionState>('connecting')

  readonly changes: Channel<ChangeEvent> = new Channel(() =>
    this.bind('events', 'kanban:change', { ticket: 'summary' }, (event) => {
      // An observer is also told of new settings, which `resync` sees to.
      if (isRecord(event) && event.ticket) this.changes.emit(event as ChangeEvent)
    }),
  )

  /** Fires after a recovery, a change of settings, or a refresh by hand. */
  readonly resync: Channel<void> = new Channel(() => {
    const config = { configuration_id: this.configurationId, event_types: ['configuration:updated'] }
    return this.bind('settings', 'configuration', config, () => {
      this.resync.emit()
      setTimeout(() => this.resync.emit(), SETTINGS_LAG_MS)
    })
  })

  /** Grows each time that the board is back: reconnected, repaired, or answering again. */
  readonly recoveries = new Store(0)

  private troubles = new Set<string>()
  private configurationId = 'kanban'
  private readonly stopWatching: Dispose

  constructor(private readonly client: Client) {
    // Calls made before the first connection wait for it, and need no repeating.
    let starting = true
    this.stopWatching = client.addConnectionStateListener((state) => {
      const before = this.connection.get()
      this.connection.set(state)
      if (state === 'connected' && before !== 'connected' && !starting) this.recover()
      if (state !== 'connecting') starting = false
    })
  }

  isOffline(): boolean {
    return isOffline(this.connection.get())
  }

  /** A read failed for a reason that can pass: no reply, though the connection may look sound, or a broken file. */
  noteTrouble(trouble: string): void {
    this.troubles.add(trouble)
  }

  /** The board answered, and these are its problems. Any other trouble is over. */
  noteProblems(problems: string[]): void {
    const recovered = [...this.troubles].some((trouble) => !problems.includes(trouble))
    this.troubles = new Set(problems)
    if (recovered) this.recover()
  }

  /** The settings entry can be renamed, and only the worker knows its name. */
  followSettings(configurationId: string): void {
    if (configurationId === this.configurationId) return
    this.configurationId = configurationId
    this.resync.close()
    // Listening binds again, and the binding stays for the other listeners.
    this.resync.listen(() => {})()
  }

  dispose(): void {
    this.stopWatching()
    this.changes.close()
    this.resync.close()
  }

  private recover(): void {
    this.recoveries.set(this.recoveries.get() + 1)
    this.resync.emit()
  }

  private bind(
    name: string,
    type: string,
    config: Binding['config'],
    handler: (payload: unknown) => void,
  ): Dispose {
    const id = `iii::kanban-ui::${name}`
    const off = this.client.on(id, handler)
    const unregister = this.client.registerTrigger?.({
      type,
      function_id: `${id}::${this.client.browserId}`,
      config,
    })
    return () => {
      unregister?.()
      off()
    }
  }
}
