// Stands in for better-sqlite3 in the bundles, and loads the installed one when a database is first opened.
// Its JavaScript cannot be bundled: that has to match the binding, which is of version 12 or 13, as the Node needs.
const { dirname, join } = require("node:path")

/** Version 13 is built for Node-API 10, which came with Node 22.14. An older Node does not refuse it, but crashes. */
const takesPrebuilt = Number(process.versions.napi) >= 10

// layers/sql knows a missing binding by this file's name.
const unloadable = (reason) => new Error(`better_sqlite3.node cannot be loaded: ${reason}`)

const open = (filename, options) => {
  const manifest = require.resolve("better-sqlite3/package.json")
  const isCompiled = require(manifest).version.startsWith("12.")
  if (!isCompiled && !takesPrebuilt) throw unloadable(`it needs a newer Node than ${process.version}`)
  const folder = dirname(manifest)
  const Database = require(join(folder, "lib/index.js"))
  // Left to itself, version 12 tries a dozen paths.
  const nativeBinding = isCompiled ? join(folder, "build/Release/better_sqlite3.node") : null
  return new Database(filename, { ...options, nativeBinding })
}

module.exports = function Database(filename, options) {
  try {
    return open(filename, options)
  } catch (cause) {
    throw ["MODULE_NOT_FOUND", "ERR_DLOPEN_FAILED"].includes(cause.code) ? unloadable(cause.message) : cause
  }
}
module.exports.takesPrebuilt = takesPrebuilt
