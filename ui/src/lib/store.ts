import { useSyncExternalStore } from 'react'

/** A value that components can follow. */
export class Store<T> {
  private readonly listeners = new Set<() => void>()
  private deactivate?: () => void

  constructor(private value: T) {}

  readonly get = (): T => this.value

  readonly set = (value: T): void => {
    this.value = value
    for (const listener of [...this.listeners]) listener()
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener)
    if (this.listeners.size === 1) this.deactivate = this.activate?.()
    return () => {
      this.listeners.delete(listener)
      if (this.listeners.size === 0) this.deactivate?.()
    }
  }

  /** Runs for the first follower; what it returns runs when the last one leaves. */
  protected activate?(): () => void
}

export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.subscribe, store.get)
}
