import type { Root } from 'mdast'
import { findAndReplace } from 'mdast-util-find-and-replace'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { Mention } from './Mention'

/** Turns `@kanban(id="…")` into a `<data>` element, which Markdown has no other use for. */
const remarkMentions = () => (tree: Root) =>
  findAndReplace(
    tree,
    [
      /@kanban\(id="([^"]+)"\)/g,
      (_: string, id: string) => ({
        type: 'emphasis',
        children: [],
        data: { hName: 'data', hProperties: { value: id } },
      }),
    ],
    { ignore: ['link', 'linkReference'] },
  )

const plugins = [remarkGfm, remarkMentions]

const components: Components = {
  a: ({ node: _node, ...props }) => <a {...props} target="_blank" rel="noopener noreferrer" />,
  data: ({ value }) => <Mention id={String(value)} />,
  input: ({ checked }) => (
    <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'Not done'} />
  ),
}

export function Markdown({ children }: { children: string }) {
  return (
    <div className="host-markdown">
      <ReactMarkdown remarkPlugins={plugins} components={components}>
        {children}
      </ReactMarkdown>
    </div>
  )
}
