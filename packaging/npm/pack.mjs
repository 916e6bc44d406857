// Packs the launcher, and the package that holds this platform's binary.
// usage: node pack.mjs FOLDER_WITH_BINARY_AND_LICENCES OUTPUT_FOLDER
import { execSync } from 'node:child_process'
import { copyFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { crates } from '../cargo.mjs'

const PLATFORMS = ['linux-x64', 'linux-arm64', 'darwin-arm64', 'win32-x64']

const [stage, out] = process.argv.slice(2).map((folder) => resolve(folder))
const [{ name, version, description, license, keywords }] = crates('--no-deps')
const platform = `${process.platform}-${process.arch}`
if (!PLATFORMS.includes(platform)) throw new Error(`the launcher names no package for ${platform}`)

function pack(folder, fields) {
  const manifest = { name, version, description, license, ...fields }
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`)
  execSync('npm pack --silent', { cwd: folder, env: { ...process.env, npm_config_pack_destination: out } })
}

const native = `${stage}-npm`
cpSync(stage, native, { recursive: true })
pack(native, { name: `${name}-${platform}`, os: [process.platform], cpu: [process.arch], preferUnplugged: true })

const launcher = `${stage}-launcher`
mkdirSync(launcher)
for (const file of ['README.md', 'LICENSE']) copyFileSync(join(stage, file), join(launcher, file))
cpSync(new URL('launcher', import.meta.url), launcher, { recursive: true })
pack(launcher, {
  keywords,
  bin: { kanban: 'bin/kanban' },
  scripts: { postinstall: 'node install.js' },
  engines: { node: '>=18' },
  optionalDependencies: Object.fromEntries(PLATFORMS.map((each) => [`${name}-${each}`, version])),
})
