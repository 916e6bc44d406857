// A browser opens six connections to one host at most, and an event stream keeps one for good.
// So one tab, the holder of a lock, keeps each stream and passes it on to the others.
import { keepStream, type Link, type StreamListener } from './stream'

type Message = { kind: 'event'; data: string } | { kind: 'link'; link: Link | null } | { kind: 'hello' }

export function followStream(url: string, { onData, onLink }: StreamListener): () => void {
  // A tab that runs a host page from before logins holds the bare address, and can never connect.
  const name = `stream ${url}`
  const channel = new BroadcastChannel(name)
  const stopped = new AbortController()
  let greet: (() => void) | undefined

  const receive = (message: Message) => {
    if (message.kind === 'event') onData(message.data)
    else if (message.kind === 'link') onLink(message.link)
    else greet?.()
  }
  const share = (message: Message) => {
    if (stopped.signal.aborted) return
    channel.postMessage(message)
    receive(message)
  }
  const sharing: StreamListener = {
    onData: (data) => share({ kind: 'event', data }),
    onLink: (link) => {
      greet = () => channel.postMessage({ kind: 'link', link })
      share({ kind: 'link', link })
    },
  }

  channel.onmessage = ({ data }) => receive(data)
  channel.postMessage({ kind: 'hello' })
  // The request rejects only when it is aborted.
  navigator.locks
    .request(name, { signal: stopped.signal }, () => keepStream(url, sharing, stopped.signal))
    .catch(() => {})

  return () => {
    stopped.abort()
    channel.close()
  }
}
