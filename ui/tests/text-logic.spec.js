// Logic of the pages that needs no browser.
import { expect, test } from '@playwright/test'
import { placeholderFor, placeholdersIn, withWordsAt } from '../src/attachments/placeholders.ts'
import { hasClash, mergeTexts } from '../src/lib/merge.ts'
import { drawnOf, itemsOf } from '../src/ticket/timeline-items.ts'

test('lines that both changed stay whole and marked, and other edits are combined', () => {
  const base = 'Delete the old rows after the import.'
  const [theirs, mine] = ['Import the new rows in batches.', 'Do not delete the old rows after the import.']
  const merged = mergeTexts(`One\n\n${theirs}\n\nEnd`, `1\n\n${base}\n\nEnd`, `1\n\n${mine}\n\nThe end`)
  expect(merged).toBe(`One\n\n<<<<< Theirs\n${theirs}\n===== Mine\n${mine}\n>>>>> End\n\nThe end`)
  expect([merged, `${mine}\n>>>>> End`, `> ${mine}\n=====`].map(hasClash)).toEqual([true, true, false])
  expect(mergeTexts(theirs, base, theirs)).toBe(theirs)
  expect(mergeTexts('a\nc', 'a\nb\nc', 'a\nB\nc')).toBe('a\n<<<<< Theirs\n===== Mine\nB\n>>>>> End\nc')
})

test('a placeholder is found again, whatever its file is called', () => {
  for (const name of ['shot.png', 'a [b]\n$&.png', '', '😀'.repeat(300)]) {
    const placeholder = placeholderFor({ name })
    const { text, caret } = withWordsAt('See[this]', 3, placeholder)
    expect([placeholdersIn(text), text.slice(caret)]).toEqual([[placeholder], '[this]'])
  }
})

/** `a` starts a thread, and `a1` replies to it. */
function drawn(ids, folded, wanted) {
  const comments = ids.split(' ').map((id, at) => ({
    id,
    parent_id: id.length > 1 ? id[0] : null,
    created_at: new Date(at * 1000).toISOString(),
  }))
  const result = drawnOf(itemsOf({ activity: [], comments }), folded, ({ root }) => root.id === wanted)
  return [result.drawn.map(({ id }) => id).join(' '), result.hidden]
}

test('the last reply of a thread is pointed to from its own time, and a thread with a draft is not folded', () => {
  expect(drawn('a a1 a2 b', 0)).toEqual(['a b', 0])
  expect(drawn('a b a1 a2 c', 0)).toEqual(['a b a2 c', 0])
  expect(drawn('a a1 b c a2', 3)).toEqual(['a c a2', 1])
  expect(drawn('a b b1 c d', 4, 'b')).toEqual(['b d', 2])
})
