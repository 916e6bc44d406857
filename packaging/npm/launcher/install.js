// Puts the binary in the launcher's place, so that a hook does not wait for Node at each step of an agent.
const { linkSync, renameSync } = require('node:fs')

// Only npm on Unix links to the file itself. The others write a script that gives it to Node.
if (process.platform !== 'win32' && process.env.npm_config_user_agent?.startsWith('npm/')) {
  try {
    linkSync(require('./binary.js')(), 'bin/native')
    renameSync('bin/native', 'bin/kanban')
  } catch {
    // The launcher stays, and says what is missing.
  }
}
