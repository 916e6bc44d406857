import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { binary } from './server.js'

const PRELUDE = `#!/bin/sh
set -e
commit() { echo "$KANBAN_TICKET" >> "$1"; git add "$1"; git commit -qm Work; }
hand_in() { "$BINARY" call ticket::update status=in_review result=Built > /dev/null; }
`

/** `kanban run` in the board's project, with shell scripts as agents. */
export class Runs {
  #children = []

  constructor(kanban) {
    this.kanban = kanban
    this.options = { cwd: kanban.root, env: { ...kanban.env, BINARY: binary } }
    kanban.write('.gitignore', 'data\nagent.sh\n')
    this.git('init -b main')
    this.git('config user.name Test')
    this.git('config user.email test@example.com')
    this.git('add .gitignore')
    this.git('commit -m Start')
  }

  git(words) {
    return execFileSync('git', words.split(' '), { ...this.options, encoding: 'utf8', stdio: 'pipe' }).trim()
  }

  /** The script can use `commit FILE` and `hand_in`. */
  start(script, ...flags) {
    const agent = join(this.kanban.root, 'agent.sh')
    this.kanban.write('agent.sh', PRELUDE + script)
    chmodSync(agent, 0o755)
    const child = spawn(binary, ['run', ...flags, '--', agent], { ...this.options, stdio: 'ignore' })
    this.#children.push(child)
    return child
  }

  /** Resolves when nothing is running or ready. */
  finish(script, ...flags) {
    return once(this.start(script, '--once', ...flags), 'exit')
  }

  stop() {
    return Promise.all(this.#children.map((child) => child.kill() && once(child, 'exit')))
  }
}
