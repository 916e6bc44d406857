import { useEffect, useRef, useState } from 'react'

export interface Press {
  key: string
  withShift?: boolean
  withMod?: boolean
}

/**
 * Acts on keys in the order pressed, also when one has to wait for rows.
 *
 * `attempt` returns false for a key that cannot be acted on yet. It is asked again after each draw.
 */
export function usePresses(attempt: (press: Press) => boolean) {
  const waiting = useRef<Press[]>([])
  const [, redraw] = useState({})
  const actOnNext = () => {
    const [next] = waiting.current
    if (!next || !attempt(next)) return
    waiting.current.shift()
    // The key after it acts on what this one has changed.
    if (waiting.current.length > 0) redraw({})
  }
  useEffect(actOnNext)
  return {
    press: (press: Press) => void (waiting.current.push(press) === 1 && actOnNext()),
    dropWaiting: () => void waiting.current.splice(0),
  }
}
