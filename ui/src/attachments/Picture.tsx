import { Download, ImageOff } from 'lucide-react'
import { useRef, useState } from 'react'
import { createPortal } from 'react-dom'
import { Button } from '../components/Button'
import { Dialog } from '../components/Dialog'
import { useNear } from '../lib/hooks'
import { type Content, useBlobUrl, useContent } from './content'
import { DownloadLink } from './DownloadLink'
import { isImage, save, sizeWords } from './files'

function Viewer({ content, url, onClose }: { content: Content; url?: string; onClose(): void }) {
  const { attachment, blob } = content
  const [actualSize, setActualSize] = useState(false)
  return (
    <Dialog title={attachment.name} size="picture" onClose={onClose}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keys scroll it */}
      <div className="kb-viewer" data-actual-size={actualSize} tabIndex={0}>
        <img src={url} alt={attachment.name} />
      </div>
      <div className="kb-dialog-foot">
        <span className="kb-count">{sizeWords(attachment.bytes)}</span>
        <Button variant="ghost" onClick={() => setActualSize(!actualSize)}>
          {actualSize ? 'Fit' : 'Actual size'}
        </Button>
        <Button icon={Download} onClick={() => save(attachment, blob)}>
          Download
        </Button>
      </div>
    </Dialog>
  )
}

function Problem({ children }: { children: string }) {
  return (
    <span className="kb-no-picture">
      <ImageOff size={16} aria-hidden />
      {children}
    </span>
  )
}

function Thumbnail({ content, alt }: { content: Content; alt: string }) {
  const url = useBlobUrl(content.blob)
  const button = useRef<HTMLButtonElement>(null)
  const [broken, setBroken] = useState(false)
  // The viewer is drawn at the root, out of reach of the styles of the text around its picture.
  const [root, setRoot] = useState<Element | null>()
  if (broken) return <Problem>This picture is damaged.</Problem>
  return (
    <>
      <button
        ref={button}
        type="button"
        title="Open large"
        onClick={() => setRoot(button.current?.closest('.kb-root, .kb-dialog'))}
      >
        <img src={url} alt={alt || content.attachment.name} onError={() => setBroken(true)} />
      </button>
      {root && createPortal(<Viewer content={content} url={url} onClose={() => setRoot(null)} />, root)}
    </>
  )
}

/** An attached image that opens large. It is fetched when it comes into view. */
export function Picture({ id, alt }: { id: string; alt: string }) {
  const frame = useRef<HTMLSpanElement>(null)
  const { content, problem } = useContent(id, useNear(frame, 0))
  if (content && !isImage(content.attachment))
    return <DownloadLink id={id}>{alt || content.attachment.name}</DownloadLink>
  return (
    <span ref={frame} className="kb-picture" aria-busy={!content && !problem}>
      {content ? <Thumbnail content={content} alt={alt} /> : problem && <Problem>{problem}</Problem>}
    </span>
  )
}
