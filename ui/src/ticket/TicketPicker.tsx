import { Plus } from 'lucide-react'
import { type RefObject, useEffect, useId, useLayoutEffect, useRef, useState } from 'react'
import { ErrorText } from '../components/feedback'
import { Options } from '../components/Options'
import { useFailure } from '../data/action'
import type { SearchHit } from '../data/model'
import { useRuntime } from '../data/runtime'
import { keyOf, stepOption } from '../lib/keys'
import { isReference } from '../lib/ticket-links'

/** What a form asks of its picker before it is sent, so that nothing typed there is passed over. */
export interface PickerHandle<Picked> {
  /** Waits for a pick that is under way, or picks the key that is typed. Rejects if words are typed. */
  finish(): Promise<Picked | undefined>
}

interface TicketPickerProps<Picked> {
  ref?: RefObject<PickerHandle<Picked> | null>
  label: string
  /** The uuids of tickets not to offer. */
  except: string[]
  onPick(reference: string): Promise<Picked>
}

/** Finds a ticket by its key or by words of its title. */
export function TicketPicker<Picked>({ ref, label, except, onPick }: TicketPickerProps<Picked>) {
  const { api } = useRuntime()
  const [text, setText] = useState('')
  const [open, setOpen] = useState(false)
  const [found, setFound] = useState<{ text: string; hits: SearchHit[] }>()
  const [chosen, choose] = useState<string>()
  const { error, fail, clear } = useFailure()
  const listId = useId()
  const picking = useRef<Promise<Picked>>(undefined)
  const offered = (hits: SearchHit[]) => hits.filter(({ id }) => !except.includes(id))
  const hits = open ? offered(found?.hits ?? []) : []
  // Enter takes the marked row. A typed key means that ticket, so no row is marked for it unasked.
  const suggested = found?.text === text && !isReference(text) ? hits[0]?.id : undefined
  const active = hits.findIndex(({ id }) => id === (chosen ?? suggested))

  useEffect(() => {
    if (!open) return
    let current = true
    // Picking searches again, and reports what goes wrong.
    api.search(text).then(
      (hits) => current && setFound({ text, hits }),
      () => {},
    )
    return () => {
      current = false
    }
  }, [api, open, text])

  const type = (typed: string) => {
    setText(typed)
    choose(undefined)
    clear()
  }
  const pick = (reference: string) => {
    setOpen(false)
    type('')
    picking.current = onPick(reference)
    picking.current
      .catch((failure) => {
        setText((typed) => typed || text)
        fail(failure)
      })
      .finally(() => {
        picking.current = undefined
      })
  }
  const finish = async () => {
    clear()
    if (!text.trim()) return picking.current
    if (isReference(text)) return onPick(text.trim())
    throw new Error(`Pick a ticket for “${text.trim()}” from the list, or clear that field.`)
  }
  // The console's React has no `useImperativeHandle`.
  useLayoutEffect(() => {
    if (!ref) return
    ref.current = { finish }
    return () => {
      ref.current = null
    }
  })
  /** Enter, with no row marked: words pick a ticket only if they fit no other. */
  const pickTyped = async () => {
    if (isReference(text)) return pick(text.trim())
    const [only, another] = offered(await api.search(text))
    if (!only) throw new Error(`No other ticket matches “${text.trim()}”.`)
    if (another) setOpen(true)
    else pick(only.id)
  }

  return (
    <div className="kb-picker">
      <label className="kb-add">
        <Plus size={14} aria-hidden />
        <input
          role="combobox"
          aria-label={label}
          aria-expanded={hits.length > 0}
          aria-controls={listId}
          aria-activedescendant={hits[active] && `${listId}-${active}`}
          placeholder={label}
          autoComplete="off"
          value={text}
          onClick={() => setOpen(true)}
          onBlur={() => setOpen(false)}
          onChange={(event) => {
            type(event.target.value)
            setOpen(true)
          }}
          onKeyDown={(event) => {
            const key = keyOf(event)
            if (key === 'Enter' && hits[active]) pick(hits[active].id)
            else if (key === 'Enter' && text.trim()) pickTyped().catch(fail)
            else if (key === 'Escape' && open) setOpen(false)
            else if (key === 'ArrowDown' || key === 'ArrowUp') {
              setOpen(true)
              choose(hits[active < 0 ? 0 : (stepOption(key, active, hits.length) ?? 0)]?.id)
            } else return
            event.preventDefault()
          }}
        />
      </label>
      <Options
        id={listId}
        label="Tickets"
        options={hits.map(({ id, hint, label }) => ({ id, prefix: hint ?? undefined, title: label }))}
        active={active}
        onPick={(at) => hits[at] && pick(hits[at].id)}
      />
      {!ref && !open && !error && text.trim() && (
        <span className="kb-hint kb-step-hint">Enter to confirm</span>
      )}
      <ErrorText>{error}</ErrorText>
    </div>
  )
}
