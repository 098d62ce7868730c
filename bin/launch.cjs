// Runs a bundle with V8's code cache, which spares every command the parsing and compiling of it.
// A cache made by another version of Node is ignored by V8, and the command is merely slower.
const { existsSync, readFileSync, writeFileSync } = require("node:fs")
const { createRequire, wrap } = require("node:module")
const { dirname, join } = require("node:path")
const { Script } = require("node:vm")

module.exports = (name) => {
  const filename = join(__dirname, "..", "dist", `${name}.cjs`)
  if (!existsSync(filename)) {
    console.error(`AWR is not built. Run \`npm ci\` in ${dirname(__dirname)}.`)
    process.exit(1)
  }
  const cache = `${filename}.cache`
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined
  const script = new Script(wrap(readFileSync(filename, "utf8")), { filename, cachedData })
  // The build sets this while it runs the everyday commands, and each adds the functions that it used.
  if (process.env.AWR_WRITE_CODE_CACHE) process.once("exit", () => writeFileSync(cache, script.createCachedData()))
  const bundle = { exports: {} }
  script.runInThisContext()(bundle.exports, createRequire(filename), bundle, filename, dirname(filename))
}
