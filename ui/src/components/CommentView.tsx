import type { ReactNode } from 'react'
import type { Comment } from '../data/model'
import { Person } from './marks'
import { Prose } from './Prose'
import { Time } from './Time'

export function CommentView({ comment, action }: { comment: Comment; action?: ReactNode }) {
  return (
    <div className="kb-comment">
      <div className="kb-byline">
        <Person name={comment.author} /> <Time at={comment.created_at} />
        {action}
      </div>
      <Prose>{comment.body}</Prose>
    </div>
  )
}
