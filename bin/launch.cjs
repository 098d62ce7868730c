// Runs a bundle with V8's code cache, which spares every command the parsing and compiling of it.
const {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync
} = require("node:fs")
const { Script } = require("node:vm")

const folder = `${__dirname}/../dist`
// A cache suits only the Node that made it, and V8 does not notice every difference.
const caches = `${folder}/cache/${process.version}-${process.platform}-${process.arch}`
// Loading a cache takes time too, so each everyday command has one that holds only the code that it runs.
const cachedAlone = ["status", "ready", "search", "work", "save", "start", "context", "hook", "verify", "done"]

/** Several commands may end at once. Where the folder is not the user's to write, commands are merely slower. */
const keep = (cache, script) => {
  const draft = `${cache}.${process.pid}`
  try {
    mkdirSync(caches, { recursive: true })
    accessSync(caches, constants.W_OK)
    writeFileSync(draft, script.createCachedData(), { flush: true })
    renameSync(draft, cache)
  } catch {
    if (existsSync(draft)) rmSync(draft)
  }
}

module.exports = (name) => {
  const filename = `${folder}/${name}.cjs`
  if (!existsSync(filename)) {
    console.error(
      `AWR is not built. In a checkout, run \`npm ci\`. Otherwise see ${require("node:path").dirname(__dirname)}/docs/install.md`
    )
    process.exit(1)
  }
  const cache = `${caches}/${name}.${process.env.AWR_WRITE_CODE_CACHE ?? process.argv.slice(2).find((arg) => cachedAlone.includes(arg)) ?? "other"}`
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined
  // The build leaves the bundle in ASCII, and V8 then keeps it at one byte a character.
  const code = () => readFileSync(filename, "latin1")
  const text = code()
  const source = `(function (exports, require, module, __filename, __dirname) {${text}\n})`
  // A cache keeps the script's name, so that holds no path of the machine that packed it.
  const script = new Script(source, { filename: `${name}.cjs`, cachedData })
  // The build sets the variable, and each of its runs adds the functions that it used. Under another Node, the first run does.
  if (!cachedData || process.env.AWR_WRITE_CODE_CACHE) {
    // V8 tells sources apart only by their length, so a bundle that was replaced meanwhile must not get this one's cache.
    process.once("exit", (failed) => !failed && existsSync(filename) && code() === text && keep(cache, script))
  }
  // Node 20 optimizes Effect's loop just as a short command ends, which takes a tenth of its time. A cache notes the flags.
  else if (process.versions.v8.startsWith("11.3.")) require("node:v8").setFlagsFromString("--interrupt-budget=2000000")
  const bundle = { exports: {} }
  script.runInThisContext()(bundle.exports, require, bundle, filename, folder)
}
