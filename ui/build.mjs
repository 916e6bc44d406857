// Usage: node build.mjs [outdir]
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { buildHost } from './build/host.mjs'
import { buildScript } from './build/script.mjs'
import { buildStyles } from './build/styles.mjs'

const root = fileURLToPath(new URL('.', import.meta.url))
const out = process.argv[2] ?? join(root, 'dist')

try {
  const [script, styles, host] = await Promise.all([buildScript(root), buildStyles(root), buildHost(root)])
  await rm(join(out, 'host'), { recursive: true, force: true })
  await mkdir(join(out, 'host'), { recursive: true })
  await writeFile(join(out, 'page.js'), script)
  await writeFile(join(out, 'styles.css'), styles)
  for (const [name, contents] of host) await writeFile(join(out, 'host', name), contents)
  console.log(`page.js ${Buffer.byteLength(script)} bytes, styles.css ${Buffer.byteLength(styles)} bytes`)
} catch (error) {
  console.error(error.message)
  process.exitCode = 1
}
