/** The board's own words, in which commands and files stand between backticks. */
export function CodeText({ children: words }: { children: string }) {
  return words.split(/`([^`\n]+)`/).map((part, place) =>
    place % 2 ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one text have no other identity
      <code key={place} className="kb-code">
        {part}
      </code>
    ) : (
      part
    ),
  )
}
