import { useMemo, useState } from 'react'
import { useBlobUrl } from '../attachments/content'
import { bytesOf } from '../attachments/files'
import { ErrorText } from '../components/feedback'
import type { DiffFile } from '../data/model'
import { Query } from '../data/query'
import { useRuntime } from '../data/runtime'
import { useStore } from '../lib/store'
import type { ChangeQuery } from './change-query'

export const isPicture = ({ path }: DiffFile): boolean => /\.(png|jpe?g|gif|webp)$/i.test(path)

function Image({ type, data, alt }: { type: string; data: string; alt: string }) {
  const blob = useMemo(() => new Blob([bytesOf(data)], { type }), [type, data])
  return <img src={useBlobUrl(blob)} alt={alt} />
}

/** A picture before and after the change. */
export function Pictures({ query, file }: { query: ChangeQuery; file: DiffFile }) {
  const { live } = useRuntime()
  const [contents] = useState(
    () => new Query(live, () => query.file({ path: file.path, content: true, stat: true })),
  )
  const { data, error } = useStore(contents)
  const figure = (name: string, content: DiffFile['before']) => (
    <figure>
      <figcaption className="kb-hint">{name}</figcaption>
      {content?.media_type.startsWith('image/') ? (
        <Image type={content.media_type} data={content.data} alt={`${name}: ${file.path}`} />
      ) : (
        <p className="kb-faint">{content ? 'This is no picture.' : 'It is too large to show.'}</p>
      )}
    </figure>
  )
  return (
    <div className="kb-change-pictures">
      {data?.old_mode && figure('Before', data.before)}
      {data?.mode && figure('After', data.after)}
      <ErrorText>{error}</ErrorText>
    </div>
  )
}
