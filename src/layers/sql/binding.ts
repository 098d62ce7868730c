import * as Either from "effect/Either"
import { dirname } from "node:path"
import { Storage } from "../../services/domain/errors.ts"
import { shellWord } from "../../services/domain/text/wording.ts"

// Importing node:module would load Node's ESM loader for every command.
const ownFolder = () =>
  dirname(
    process
      .getBuiltinModule("node:module")
      .createRequire(import.meta.url)
      .resolve("agent-work-runtime/package.json")
  )

/**
 * npm skipped better-sqlite3's install script, or chose its version under another Node. AWR's own script installs the
 * right one, and works alike in a checkout, a project and the global folder.
 */
export const missingBinding = () =>
  new Storage({
    message: `The SQLite binding is not built for this version of Node (${process.version}).`,
    hint: Either.match(Either.try(ownFolder), {
      onRight: (folder) => `Install the right one: npm run sqlite --prefix ${shellWord(folder)}`,
      onLeft: () => "Install AWR again with this Node."
    }),
    details: { cause: "no_binding" }
  })
