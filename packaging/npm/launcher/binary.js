const { name, optionalDependencies } = require('./package.json')

/** The path of the binary in this platform's package. */
module.exports = function binary() {
  const own = `${name}-${process.platform}-${process.arch}`
  if (!(own in optionalDependencies)) throw new Error(`there is no package ${own}; build kanban from its source`)
  try {
    return require.resolve(`${own}/kanban${process.platform === 'win32' ? '.exe' : ''}`)
  } catch {
    throw new Error(`the package ${own} is missing; install ${name} again, with its optional dependencies`)
  }
}
