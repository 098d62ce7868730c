// How a host's shell can start AWR's programs.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { delimiter, dirname, isAbsolute, join } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Workspace } from "../../../services/Workspace.ts"

const inNpxCache = (path: string) => /[\\/]_npx[\\/]/.test(path)

// npm and npx put these on the PATH for one command; the host will not have them.
const isLasting = (folder: string) =>
  isAbsolute(folder) && !inNpxCache(folder) && !/node_modules[\\/]\.bin[\\/]?$/.test(folder)

export const hostCommands = Effect.gen(function* () {
  const files = yield* Files
  const { program, searchPath } = yield* Workspace
  const [node = "", given = ""] = program
  const script = Option.getOrElse(yield* files.realPath(given), () => given)
  const folders = searchPath.split(delimiter).filter(isLasting)

  const commandFor = Effect.fnUntraced(function* (name: string, file: string) {
    const found = Option.firstSomeOf(yield* Effect.forEach(folders, (folder) => files.realPath(join(folder, name))))
    return Option.contains(found, file) ? [name] : [node, file]
  })
  const awr = yield* commandFor("awr", script)
  const mcp = yield* commandFor("awr-mcp", join(dirname(script), "awr-mcp.cjs"))
  const caveat = inNpxCache(script)
    ? "The commands point into npx's cache, which npm may empty. Install AWR globally and repeat this."
    : "The commands name this machine's paths, since the PATH does not lead to this AWR. To share the settings, install AWR globally and repeat this."
  return { awr, mcp, notes: awr.length + mcp.length > 2 ? [caveat] : [] }
})
