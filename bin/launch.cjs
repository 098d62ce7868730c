// Runs a bundle with V8's code cache, which spares every command the parsing and compiling of it.
// A cache made by another version of Node is ignored by V8, and the command is merely slower.
const { existsSync, readFileSync, writeFileSync } = require("node:fs")
const { Script } = require("node:vm")

module.exports = (name) => {
  const folder = `${__dirname}/../dist`
  const filename = `${folder}/${name}.cjs`
  if (!existsSync(filename)) {
    console.error(`AWR is not built. Run \`npm ci\` in ${require("node:path").dirname(__dirname)}.`)
    process.exit(1)
  }
  // Loading a cache takes time too, so each everyday command has one that holds only the code that it runs.
  const word = process.argv.slice(2).find((arg) => /^[a-z]+$/.test(arg) && existsSync(`${filename}.${arg}.cache`))
  const cache = `${filename}.${process.env.AWR_WRITE_CODE_CACHE ?? word ?? "other"}.cache`
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined
  // The build leaves the bundle in ASCII, and V8 then keeps it at one byte a character.
  const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(filename, "latin1")}\n})`
  const script = new Script(source, { filename, cachedData })
  // The build sets this while it runs the commands, and each run adds the functions that it used.
  if (process.env.AWR_WRITE_CODE_CACHE) process.once("exit", () => writeFileSync(cache, script.createCachedData()))
  const bundle = { exports: {} }
  script.runInThisContext()(bundle.exports, require, bundle, filename, folder)
}
