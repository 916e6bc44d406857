import {
  ArrowDownToLine,
  ArrowLeft,
  Eraser,
  PanelRight,
  RefreshCw,
  Ticket as TicketIcon,
  Trash2,
} from 'lucide-react'
import { type KeyboardEvent, useContext, useEffect, useRef, useState } from 'react'
import { AttachArea } from '../attachments/AttachArea'
import { Attachments } from '../attachments/Attachments'
import { ChangesSection } from '../changes/ChangesSection'
import { fileKeys } from '../changes/keys'
import { useReading } from '../changes/reading'
import { UnsentAnswers } from '../components/answer-drafts'
import { Button, IconButton } from '../components/Button'
import { DecisionCard } from '../components/DecisionCard'
import { Frame } from '../components/Frame'
import { Banner, FailureBanner, Loading } from '../components/feedback'
import { Scroller } from '../components/Scroller'
import { Time } from '../components/Time'
import { PaneContext, useCommands } from '../console/pane'
import { useRowAction } from '../data/action'
import { columnLabel, referenceTo } from '../data/model'
import { useInfo, useRuntime } from '../data/runtime'
import { FamilyGraph } from '../graph/FamilyGraph'
import { isTyping, keyOf, runPlainKey } from '../lib/keys'
import { useStore } from '../lib/store'
import { ProposalBar } from '../review/Proposal'
import { ReviewBar } from '../review/ReviewBar'
import { useVerdicts } from '../review/verdicts'
import { TranscriptSection } from '../transcript/TranscriptSection'
import { WorkSection } from '../work/WorkSection'
import { Composer } from './Composer'
import { Conditions } from './Conditions'
import { DeleteDialog, RestoreDialog } from './deletion'
import { EditableText } from './EditableText'
import { News } from './News'
import { Facts, Properties } from './Properties'
import { RedactDialog } from './RedactDialog'
import { Result } from './Result'
import { Blockers, Blocks, Children } from './relations'
import { Timeline } from './Timeline'
import { startEditing } from './text-draft'
import { TicketQuery, type TicketView } from './ticket-query'
import { Warnings } from './Warnings'

// From this many entries on, the end of a ticket is far enough away to need a button.
const LONG_TIMELINE = 10

interface TicketScreenProps {
  id: string
  /** Given when the ticket is shown in the board's place. */
  onBack?(): void
}

export function TicketScreen({ id, onBack }: TicketScreenProps) {
  const runtime = useRuntime()
  const { openPane, shownTicket } = runtime
  const { onRequestClose } = useContext(PaneContext)
  const info = useInfo()
  const [query] = useState(() => new TicketQuery(runtime, id))
  const state = useStore(query)
  const ticket = state.data
  const [confirming, setConfirming] = useState<'delete' | 'restore'>()
  const action = useRowAction(query.reload)
  const verdicts = useVerdicts(action)
  const reading = useReading(ticket)
  // The text that the dialog starts with, while it is open.
  const [redacting, setRedacting] = useState<string>()
  const page = useRef<HTMLDivElement>(null)
  const composer = useRef<HTMLTextAreaElement>(null)

  // Following a link, or opening a card in place, removes the element that had the focus.
  useEffect(() => {
    if (document.activeElement === document.body) page.current?.focus()
  }, [])

  const [uuid, status] = [ticket?.id, ticket?.status]
  useEffect(() => {
    if (uuid && status) shownTicket.set({ id: uuid, status })
    return () => shownTicket.set(undefined)
  }, [shownTicket, uuid, status])

  const edit = (field: 'title' | 'description') => () => ticket && startEditing(ticket, field)
  const comment = () => composer.current?.focus()
  const redact = () => setRedacting(getSelection()?.toString() ?? '')
  const toEnd = () => {
    const scroller = page.current?.querySelector('[data-scroller]')
    scroller?.scrollTo(0, scroller.scrollHeight)
  }
  useCommands([
    { id: 'refresh', title: 'Refresh ticket', run: query.reload },
    { id: 'edit-title', title: 'Edit title', run: edit('title') },
    { id: 'edit-description', title: 'Edit description', run: edit('description') },
    { id: 'comment', title: 'Write a comment', run: comment },
    { id: 'redact', title: 'Redact a text', keywords: ['secret', 'remove'], run: redact },
    ...(onBack ? [{ id: 'back', title: 'Back to the board', run: onBack }] : []),
  ])
  const keys = { t: edit('title'), e: edit('description'), r: comment, Escape: onBack ?? onRequestClose }

  const onKeyDown = (event: KeyboardEvent) => {
    if (keyOf(event) === 'Escape' && isTyping(event) && !event.defaultPrevented) page.current?.focus()
    runPlainKey(event, { ...keys, ...fileKeys(page) })
  }

  const moveToPane = () => {
    onBack?.()
    openPane(ticket ? referenceTo(info, ticket) : id)
  }
  const actions = (
    <>
      {onBack && (
        <Button variant="ghost" icon={ArrowLeft} aria-label="Back to the board" onClick={onBack}>
          <span className="kb-wide-only">Back to the board</span>
        </Button>
      )}
      {onBack && runtime.host.panels && (
        <span className="kb-if-room">
          <IconButton icon={PanelRight} label="Open in its own pane" onClick={moveToPane} />
        </span>
      )}
      {ticket && ticket.activity.length > LONG_TIMELINE && (
        <IconButton icon={ArrowDownToLine} label="Go to the end" onClick={toEnd} />
      )}
      <span className={onBack && 'kb-wide-only'}>
        <IconButton icon={RefreshCw} label="Refresh ticket" onClick={query.reload} />
      </span>
      {ticket && !ticket.deleted_at && (
        <IconButton icon={Trash2} label="Delete ticket" onClick={() => setConfirming('delete')} />
      )}
    </>
  )

  const body = (ticket: TicketView) => {
    const props = { ticket, query }
    const open = (ticket.decisions ?? []).filter(({ status }) => status === 'open')
    const deleted = !!ticket.deleted_at
    const dialog = { row: ticket, onDone: query.reload, onClose: () => setConfirming(undefined) }
    return (
      <>
        {ticket.deleted_at && (
          <Banner
            tone="neutral"
            icon={Trash2}
            actions={<Button onClick={() => setConfirming('restore')}>Restore</Button>}
          >
            This ticket was deleted <Time at={ticket.deleted_at} />.
          </Banner>
        )}
        <Warnings {...props} />
        <FailureBanner {...action.failure} />
        {verdicts.dialog}
        <UnsentAnswers open={open} ticketId={ticket.id} />
        <Scroller name={ticket.id} className="kb-ticket-scroller">
          <AttachArea {...props}>
            <EditableText field="title" {...props} />
            <Properties {...props} />
            <div className="kb-ticket-main">
              {!deleted && ticket.status === info?.review_status && (
                <ReviewBar ticket={ticket}>{verdicts.buttonsFor(reading.asSeen(ticket))}</ReviewBar>
              )}
              {ticket.proposed && <ProposalBar proposal={ticket} action={action} />}
              {!deleted &&
                open.map((decision) => (
                  <DecisionCard
                    key={decision.id}
                    decision={decision}
                    ticketKey={ticket.key}
                    onAnswered={query.reload}
                  />
                ))}
              <Result {...props} />
              <WorkSection ticket={ticket} action={action} />
              <TranscriptSection ticket={ticket} />
              <EditableText field="description" {...props} />
              <fieldset className="kb-ticket-lists kb-lockable" disabled={deleted}>
                <Conditions {...props} />
                <Blockers {...props} />
                <Blocks {...props} />
                <Children {...props} />
              </fieldset>
              <ChangesSection
                ticket={ticket}
                reading={reading}
                verdicts={verdicts.buttonsFor(reading.asSeen(ticket))}
              />
              <FamilyGraph {...props} />
              <Attachments onMention={comment} {...props} />
              <Timeline
                action={
                  <Button variant="ghost" icon={Eraser} onClick={redact}>
                    Redact a text
                  </Button>
                }
                {...props}
              />
              <Composer ref={composer} onLeave={() => page.current?.focus()} {...props} />
              <News ticket={ticket} />
            </div>
            <Facts ticket={ticket} />
          </AttachArea>
        </Scroller>
        {redacting !== undefined && (
          <RedactDialog initial={redacting} onClose={() => setRedacting(undefined)} {...props} />
        )}
        {confirming === 'delete' && <DeleteDialog {...dialog} />}
        {confirming === 'restore' && <RestoreDialog {...dialog} />}
      </>
    )
  }

  return (
    <Frame
      ref={page}
      icon={<TicketIcon size={16} aria-hidden />}
      title={ticket?.key ?? 'Ticket'}
      description={ticket && columnLabel(info, ticket.status)}
      actions={actions}
      onKeyDown={onKeyDown}
    >
      <Loading state={state} what={id} onRetry={query.reload}>
        {body}
      </Loading>
    </Frame>
  )
}
