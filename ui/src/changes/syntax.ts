import { type HunkData, type HunkTokens, markEdits, tokenize } from 'react-diff-view'
import bash from 'refractor/bash'
import c from 'refractor/c'
import { refractor } from 'refractor/core'
import cpp from 'refractor/cpp'
import csharp from 'refractor/csharp'
import css from 'refractor/css'
import go from 'refractor/go'
import ini from 'refractor/ini'
import java from 'refractor/java'
import json from 'refractor/json'
import jsx from 'refractor/jsx'
import kotlin from 'refractor/kotlin'
import markdown from 'refractor/markdown'
import php from 'refractor/php'
import python from 'refractor/python'
import ruby from 'refractor/ruby'
import rust from 'refractor/rust'
import sql from 'refractor/sql'
import swift from 'refractor/swift'
import toml from 'refractor/toml'
import tsx from 'refractor/tsx'
import yaml from 'refractor/yaml'

// Beyond these, colours would cost more time than they save.
const LAST_LINE = 20_000
const LONGEST_LINE = 1000
const MOST_COMPARED = 600

for (const syntax of [
  bash,
  c,
  cpp,
  csharp,
  css,
  go,
  ini,
  java,
  json,
  jsx,
  kotlin,
  markdown,
  php,
  python,
  ruby,
  rust,
  sql,
  swift,
  toml,
  tsx,
  yaml,
]) {
  refractor.register(syntax)
}

/** The endings that are not a language's name. */
const LANGUAGES = new Map(
  Object.entries({
    cc: 'cpp',
    cjs: 'js',
    h: 'cpp',
    hpp: 'cpp',
    htm: 'html',
    mjs: 'js',
    mts: 'ts',
    rs: 'rust',
    scss: 'css',
    svelte: 'html',
    vue: 'html',
    zsh: 'bash',
  }),
)

// The library is written for an older refractor, which gave the nodes with no root.
const highlighter = {
  highlight: (text: string, language: string) => refractor.highlight(text, language).children,
}

/** The syntax and the changed words of each line. */
export function tokensOf(path: string, hunks: HunkData[]): HunkTokens | undefined {
  const changes = hunks.flatMap((hunk) => hunk.changes)
  const isFar = hunks.some(({ oldStart, newStart }) => Math.max(oldStart, newStart) > LAST_LINE)
  if (isFar || changes.some(({ content }) => content.length > LONGEST_LINE)) return undefined
  const ending = path.split('.').at(-1)?.toLowerCase() ?? ''
  const language = LANGUAGES.get(ending) ?? ending
  const enhancers =
    changes.filter(({ type }) => type === 'delete').length > MOST_COMPARED ? [] : [markEdits(hunks)]
  try {
    return refractor.registered(language)
      ? tokenize(hunks, { highlight: true, refractor: highlighter as never, language, enhancers })
      : tokenize(hunks, { enhancers })
  } catch {
    // The lines are still shown.
    return undefined
  }
}
