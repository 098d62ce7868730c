import * as Either from "effect/Either"
import { dirname } from "node:path"
import { Storage } from "../../services/domain/errors.ts"
import { shellWord } from "../../services/domain/text/wording.ts"

// Importing node:module would load Node's ESM loader for every command.
const packageFolder = () =>
  dirname(
    process
      .getBuiltinModule("node:module")
      .createRequire(import.meta.url)
      .resolve("better-sqlite3/package.json")
  )

/**
 * npm skipped better-sqlite3's install script, or ran it under another Node. `npm rebuild` needs an approval that is
 * given differently in a checkout, a project and the global folder. Running the script by name works in all three.
 */
export const missingBinding = () =>
  new Storage({
    message: "The SQLite binding is not built for this version of Node.",
    hint: Either.match(Either.try(packageFolder), {
      onRight: (folder) => `Build it: npm run install --prefix ${shellWord(folder)}`,
      onLeft: () => "The package better-sqlite3 is missing altogether. Install AWR again."
    }),
    details: { cause: "no_binding" }
  })
