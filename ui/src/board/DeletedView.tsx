import { Trash2 } from 'lucide-react'
import { useState } from 'react'
import { Button } from '../components/Button'
import { Empty, Loading } from '../components/feedback'
import { Section } from '../components/Section'
import { TicketLine } from '../components/TicketLine'
import { Time } from '../components/Time'
import type { Api } from '../data/api'
import type { ChangeEvent, Row } from '../data/model'
import { usePagedQuery } from '../data/paged'
import { RestoreDialog } from '../ticket/deletion'

const load = (api: Api, limit: number) => api.list({ deleted: true, limit })
const isAffected = ({ event, ticket }: ChangeEvent) =>
  event === 'ticket.restored' || event === 'ticket.deleted' || !!ticket.deleted_at

export function DeletedView() {
  const { state, reload, more } = usePagedQuery(load, isAffected)
  const [restoring, setRestoring] = useState<Row>()
  return (
    <Loading state={state} what="the deleted tickets" onRetry={reload}>
      {({ tickets, total }) =>
        total === 0 ? (
          <Empty icon={Trash2} title="No deleted tickets">
            A ticket that you delete is kept here, with its history, until you restore it.
          </Empty>
        ) : (
          <div className="kb-sheet">
            <Section title="Deleted tickets" count={total}>
              <ul className="kb-lines">
                {tickets.map((row) => (
                  <TicketLine key={row.id} row={row}>
                    {row.deleted_at && <Time at={row.deleted_at} />}
                    <Button aria-label={`Restore ${row.key}`} onClick={() => setRestoring(row)}>
                      Restore
                    </Button>
                  </TicketLine>
                ))}
              </ul>
              {tickets.length < total && <Button onClick={more}>Show more</Button>}
            </Section>
            {restoring && (
              <RestoreDialog row={restoring} onDone={reload} onClose={() => setRestoring(undefined)} />
            )}
          </div>
        )
      }
    </Loading>
  )
}
