import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

export const binary = resolve(
  process.env.KANBAN_BIN || fileURLToPath(new URL('../../../target/debug/kanban', import.meta.url)),
)

/** What could lead a command to a real board or a real folder, or have it sign as an agent. */
const FOREIGN = /^(KANBAN_|CLAUDE|CODEX_|XDG_|GIT_|III_(?!KANBAN_UI_WATCH$))/

const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !FOREIGN.test(name)))

/** `kanban serve` with a project folder and a home folder of its own. */
export class Server {
  #folder = mkdtempSync(join(tmpdir(), 'kanban-ui-'))
  root = join(this.#folder, 'project')
  env = {
    ...inherited,
    HOME: join(this.#folder, 'home'),
    XDG_STATE_HOME: join(this.#folder, 'state'),
    III_COMPOSE_DIR: this.root,
  }

  constructor() {
    for (const folder of [this.root, this.env.HOME]) mkdirSync(folder)
  }

  /** Starts on a free port, and on that same port ever after. */
  async start() {
    const port = this.url ? new URL(this.url).port : '0'
    const child = spawn(binary, ['serve', '--port', port], { cwd: this.root, env: this.env })
    let log = ''
    child.stderr.on('data', (text) => {
      log += text
    })
    this.url = await new Promise((listening, failed) => {
      child.stdout.on('data', (text) => {
        const address = String(text).match(/http:\/\/127\.0\.0\.1:\d+/)
        if (address) listening(address[0])
      })
      child.on('error', failed)
      child.on('exit', () => failed(new Error(`kanban serve ended: ${log}`)))
    })
    this.child = child
    this.token ??= this.run('token').trim()
    this.boardId ??= (await (await fetch(`${this.url}/login`)).json()).board
  }

  /** With SIGTERM it first completes board.json. */
  async stop(signal = 'SIGKILL') {
    const { child } = this
    this.child = undefined
    if (child?.kill(signal)) await once(child, 'exit')
  }

  async remove() {
    await this.stop()
    rmSync(this.#folder, { recursive: true, force: true })
  }

  write(path, text) {
    mkdirSync(dirname(join(this.root, path)), { recursive: true })
    writeFileSync(join(this.root, path), text)
  }

  /** Runs a command in the project, and returns what it printed. */
  run(...words) {
    return execFileSync(binary, words, { cwd: this.root, env: this.env, encoding: 'utf8', stdio: 'pipe' })
  }

  get authorization() {
    return { authorization: `Bearer ${this.token}` }
  }

  /** Calls a function; `kanban::` may be left out. */
  async call(name, payload = {}) {
    const id = name.startsWith('configuration::') ? name : `kanban::${name}`
    const response = await fetch(`${this.url}/call/${id}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', connection: 'close', ...this.authorization },
      body: JSON.stringify(payload),
    })
    const body = await response.json()
    if (!response.ok) throw new Error(`${id}: ${body.code} ${body.message}`, { cause: body })
    return body
  }

  /** Creates tickets in order, each from a title or from its fields. */
  async create(...tickets) {
    const created = []
    for (const ticket of tickets) {
      const fields = typeof ticket === 'string' ? { title: ticket } : ticket
      created.push(await this.call('ticket::create', { actor: 'planner', ...fields }))
    }
    return created
  }

  get(id) {
    return this.call('ticket::get', { id })
  }

  async keysIn(status) {
    return (await this.call('ticket::list', { status })).tickets.map(({ key }) => key)
  }

  async configure(changes) {
    const { value } = await this.call('configuration::get', { id: 'kanban', raw: true })
    await this.call('configuration::set', { id: 'kanban', value: { ...value, ...changes } })
  }
}
