import type { Dispose } from '../console/types'
import type { ChangeEvent, DecisionView } from './model'
import { Query } from './query'
import type { Runtime } from './runtime'

/** Whether the event may have opened, closed or retitled one of the open questions. */
const affectsQuestions = ({ ticket }: ChangeEvent, open: DecisionView[]): boolean =>
  !!ticket.waiting || open.some(({ ticket_id }) => ticket_id === ticket.id)

/** Keeps a host that owns its browser tab told of the open questions, whichever page it shows. */
export function reportQuestions({ host: { tab }, api, live }: Runtime): Dispose {
  if (!tab) return () => {}
  const load = async () => (await api.read('decision::list', { open: true })).decisions
  const open = new Query(live, load, affectsQuestions)
  return open.subscribe(() => {
    const { data } = open.get()
    if (!data) return
    tab.showQuestions(
      data.map(({ id, author, ticket_key, question }) => ({
        id,
        title: `${author} asks about ${ticket_key}`,
        text: question,
      })),
    )
  })
}
