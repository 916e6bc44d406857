// Prints the licences of the crates and npm packages in the binary for a target. Each text stands once.
import { existsSync, readFileSync, readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { cargo, crates } from './cargo.mjs'

const target = process.argv[2]
const tree = cargo('tree', '--locked', '--target', target, '--edges=normal,no-proc-macro', '--prefix=none')
const linked = new Set(tree.split('\n').map((line) => line.split(' ', 2).join(' ')))
const ofRust = crates('--filter-platform', target)
  .filter(({ name, version, source }) => source && linked.has(`${name} v${version}`))
  .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }))

const ofPages = Object.entries(JSON.parse(readFileSync('ui/package-lock.json', 'utf8')).packages)
  .filter(([path, { dev }]) => path && !dev && existsSync(join('ui', path)))
  .map(([path, entry]) => ({ ...entry, name: path.split('node_modules/').at(-1), folder: join('ui', path) }))

const users = new Map()
for (const { name, version, license, folder } of [...ofRust, ...ofPages]) {
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((file) => file.isFile() && /^(licen[cs]e|copying|copyright|notice)/i.test(file.name))
    .map((file) => readFileSync(join(folder, file.name), 'utf8').trim())
  for (const text of texts.length > 0 ? texts : ['These come with no licence file.']) {
    users.set(text, [...(users.get(text) ?? []), `${name} ${version} (${license ?? 'see below'})`])
  }
}

console.log("kanban is built with Rust's standard library (MIT OR Apache-2.0) and the packages below.")
if (target.endsWith('-linux-gnu')) {
  console.log(
    'It holds the GNU C Library (LGPL-2.1-or-later), whose source is at https://sourceware.org/glibc.\n' +
      "To link it with another version of that, build it from kanban's source.",
  )
}
for (const [text, names] of users) console.log(`\n${'='.repeat(80)}\n${names.join('\n')}\n\n${text}`)
