// How a host's shell can start AWR's programs.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { delimiter, dirname, isAbsolute, join } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Workspace } from "../../../services/Workspace.ts"

const inNpxCache = (path: string) => /[\\/]_npx[\\/]/.test(path)

// npm and npx put these on the PATH for one command; the host will not have them.
const isLasting = (folder: string) =>
  isAbsolute(folder) && !inNpxCache(folder) && !/node_modules[\\/]\.bin[\\/]?$/.test(folder)

/** A host that is started from a desktop, or in a shell that is not interactive, lacks these folders on its PATH. */
const versionManager = /[\\/]\.?(nvm|fnm(?:_multishells)?|volta|asdf|mise|nodenv|nvs|proto)[\\/]/

/** With `absolute`, the commands need no PATH at all. */
export const hostCommands = Effect.fnUntraced(function* (absolute = false) {
  const files = yield* Files
  const { program, searchPath } = yield* Workspace
  const [node = "", given = ""] = program
  const script = Option.getOrElse(yield* files.realPath(given), () => given)
  const folders = searchPath.split(delimiter).filter(isLasting)

  const commandFor = Effect.fnUntraced(function* (name: string, file: string) {
    const found = Option.firstSomeOf(yield* Effect.forEach(folders, (folder) => files.realPath(join(folder, name))))
    return Option.contains(found, file) && !absolute ? [name] : [node, file]
  })
  const awr = yield* commandFor("awr", script)
  const mcp = yield* commandFor("awr-mcp", join(dirname(script), "awr-mcp.cjs"))
  const caveat = inNpxCache(script)
    ? "The commands point into npx's cache, which npm may empty. Install AWR globally and repeat this."
    : `The commands name this machine's paths, since the PATH does not lead to this AWR${awr.length === 1 ? "'s awr-mcp" : ""}. To share the settings, install AWR globally and repeat this.`
  const nearest = (name: string) =>
    Effect.findFirst(folders, (folder) => Effect.map(files.realPath(join(folder, name)), Option.isSome))
  const homes = awr.length === 1 ? Arr.getSomes([yield* nearest("awr"), yield* nearest("node")]) : []
  const manager = homes.flatMap((folder) => versionManager.exec(`${folder}/`)?.[1] ?? [])[0]
  const pathWarning =
    manager &&
    `The hooks need the PATH that ${manager} sets up, and a host that is started without it will not find awr.`
  return { awr, mcp, pathWarning, notes: awr.length + mcp.length > 2 && !absolute ? [caveat] : [] }
})
