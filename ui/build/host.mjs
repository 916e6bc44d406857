import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { build } from 'esbuild'
import { consoleModules } from './console-modules.mjs'
import { scriptOptions } from './script.mjs'

const BUNDLE = '/host/main.js'

/** One file is the host page and each module of its import map, which saves a dozen requests. */
function bundleSource() {
  const modules = Object.entries(consoleModules).flatMap(([specifier, names]) =>
    names.map((name) => [name, specifier]),
  )
  const exports = [...new Map(modules)].map(([name, specifier]) => `export { ${name} } from '${specifier}'`)
  return [`import './host/main.tsx'`, ...exports].join('\n')
}

/** The host page's files, by name. */
export async function buildHost(root) {
  const options = { ...scriptOptions, absWorkingDir: root }
  const [script, assets] = await Promise.all([
    build({
      ...options,
      stdin: { contents: bundleSource(), resolveDir: root },
      outfile: basename(BUNDLE),
      alias: { '@iii-dev/console-ui': './host/console-ui/index.ts' },
    }),
    build({
      ...options,
      outdir: 'host',
      loader: { '.svg': 'copy' },
      entryPoints: [
        { in: 'host/styles/index.css', out: 'host' },
        { in: 'host/icon.svg', out: 'icon' },
        { in: 'host/icon-asking.svg', out: 'icon-asking' },
      ],
    }),
  ])
  const importMap = JSON.stringify({
    imports: Object.fromEntries(Object.keys(consoleModules).map((specifier) => [specifier, BUNDLE])),
  })
  const page = (await readFile(join(root, 'host/index.html'), 'utf8'))
    .replace('IMPORT_MAP_HASH', createHash('sha256').update(importMap).digest('base64'))
    .replace('<!-- import map -->', `<script type="importmap">${importMap}</script>`)
  const files = [...script.outputFiles, ...assets.outputFiles]
  return [['index.html', page], ...files.map((file) => [basename(file.path), file.contents])]
}
