import { Button } from '../components/Button'
import { Banner } from '../components/feedback'
import { useUnsaved } from '../console/pane'
import { useRuntime } from '../data/runtime'
import { reveal } from '../lib/focus'
import { type Upload, uploadsOf } from './uploads'

/** Files that are on their way to a ticket, or have failed. */
export function UploadLines({ ticketId, shown }: { ticketId: string; shown: Upload[] }) {
  const { api } = useRuntime()
  const uploads = uploadsOf(ticketId)
  useUnsaved(shown.some(({ error }) => !error))
  return shown.map((upload) =>
    upload.error ? (
      <div key={upload.key} ref={reveal}>
        <Banner
          tone="alert"
          actions={<Button onClick={() => uploads.send(api, upload)}>Try again</Button>}
          onDismiss={() => uploads.giveUp(api, upload)}
        >
          {upload.error}
        </Banner>
      </div>
    ) : (
      <p key={upload.key} className="kb-entered" role="status">
        Attaching {upload.file.name}…
      </p>
    ),
  )
}
