import { createContext } from 'react'
import type { Api } from '../data/api'
import { explainFor } from '../data/failures'
import { replaceInDrafts } from '../lib/drafts'
import { Store } from '../lib/store'
import { randomId } from '../lib/text'
import { base64Of, faultOf, markdownFor } from './files'

const LONGEST_NAME = 200

export interface Incoming {
  file: File
  /** What stands for it in a text. */
  placeholder?: string
  /** That text is the ticket's saved description, and no draft. */
  inDescription?: boolean
}

export interface Upload extends Incoming {
  /** The same for every try, so that a file is attached once. */
  key: string
  error?: string
}

/** The files on their way to one ticket, and those that failed. */
class Uploads extends Store<Upload[]> {
  constructor(private readonly ticketId: string) {
    super([])
  }

  async add(api: Api, files: Incoming[]): Promise<void> {
    const added = files.map((incoming) => ({ key: randomId(), ...incoming }))
    this.set([...this.get(), ...added])
    for (const upload of added) await this.send(api, upload)
  }

  send(api: Api, upload: Upload): Promise<void> {
    const { key, file } = upload
    return this.settle(api, upload, async (name) => {
      const fault = faultOf(file)
      if (fault) throw new Error(fault)
      const data = await base64Of(file)
      return markdownFor(await api.attach({ ticket_id: this.ticketId, name, data, idempotency_key: key }))
    })
  }

  giveUp(api: Api, upload: Upload): Promise<void> {
    return this.settle(api, upload, async () => '')
  }

  /** Puts what `outcome` resolves to in the placeholder's place, which ends the upload. */
  private async settle(api: Api, upload: Upload, outcome: (name: string) => Promise<string>): Promise<void> {
    const { key, file, placeholder, inDescription } = upload
    const mark = (error?: string) =>
      this.set(this.get().map((other) => (other.key === key ? { ...upload, error } : other)))
    const name = [...file.name.trim()].slice(-LONGEST_NAME).join('') || 'file'
    mark()
    try {
      const reference = await outcome(name)
      if (placeholder && inDescription) await this.replaceInDescription(api, placeholder, reference)
      if (placeholder) replaceInDrafts(placeholder, reference)
      this.set(this.get().filter((other) => other.key !== key))
    } catch (error) {
      mark(explainFor(`“${name}”`, 'attached', error))
    }
  }

  private async replaceInDescription(api: Api, placeholder: string, reference: string): Promise<void> {
    const id = this.ticketId
    const now = await api.ticket(id)
    const description = now.description.replaceAll(placeholder, () => reference)
    if (description !== now.description)
      await api.update(id, { description, if_unchanged_since: now.updated_at })
  }
}

const byTicket = new Map<string, Uploads>()

/** They outlive the ticket's screen, so that a failure is still there on return. */
export function uploadsOf(ticketId: string): Uploads {
  const uploads = byTicket.get(ticketId) ?? new Uploads(ticketId)
  byTicket.set(ticketId, uploads)
  return uploads
}

/** Attaches files to the ticket on whose screen a component is drawn. */
export const AttachContext = createContext<((files: File[]) => void) | undefined>(undefined)
