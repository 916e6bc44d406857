import { Plus } from 'lucide-react'
import { useEffect, useId, useState } from 'react'
import { ErrorText } from '../components/feedback'
import { Options } from '../components/Options'
import type { SearchHit } from '../data/model'
import { useRuntime } from '../data/runtime'
import { useAction } from '../lib/hooks'
import { keyOf, stepOption } from '../lib/keys'

interface TicketPickerProps {
  label: string
  /** The uuids of tickets not to offer. */
  except: string[]
  onPick(reference: string): Promise<unknown>
}

/** Finds a ticket by its key or by words of its title. */
export function TicketPicker({ label, except, onPick }: TicketPickerProps) {
  const { api } = useRuntime()
  const [text, setText] = useState('')
  const [open, setOpen] = useState(false)
  const [found, setFound] = useState<{ text: string; hits: SearchHit[] }>()
  const [active, setActive] = useState(0)
  const { error, run } = useAction()
  const listId = useId()
  const offered = (hits: SearchHit[]) => hits.filter(({ id }) => !except.includes(id))
  const hits = open ? offered(found?.hits ?? []) : []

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

  const pick = (hit?: SearchHit) =>
    run(async () => {
      setOpen(false)
      const chosen = hit ?? offered(await api.search(text))[0]
      if (!chosen) throw new Error(`No other ticket matches “${text.trim()}”.`)
      await onPick(chosen.id)
      setText('')
    })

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
            setText(event.target.value)
            setActive(0)
            setOpen(true)
          }}
          onKeyDown={(event) => {
            const key = keyOf(event)
            if (key === 'Enter' && (text.trim() || hits[active]))
              pick(found?.text === text ? hits[active] : undefined)
            else if (key === 'Escape' && open) setOpen(false)
            else if (key === 'ArrowDown' || key === 'ArrowUp') {
              setOpen(true)
              setActive(stepOption(key, active, hits.length) ?? 0)
            } else return
            event.preventDefault()
          }}
        />
      </label>
      <Options
        id={listId}
        label="Tickets"
        options={hits.map(({ id, hint, label }) => ({ id, prefix: hint, title: label }))}
        active={active}
        onActivate={setActive}
        onPick={(at) => pick(hits[at])}
      />
      <ErrorText>{error}</ErrorText>
    </div>
  )
}
