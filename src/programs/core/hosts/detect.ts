// Which hosts a project or its machine has. It starts no program, and opens no file of the user's own.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { delimiter, isAbsolute, join } from "node:path"
import { CallerIdentity } from "../../../services/Call.ts"
import { Files } from "../../../services/Files.ts"
import { Workspace } from "../../../services/Workspace.ts"
import type { Host } from "../../../services/domain/hosts/known.ts"
import { hostSigns } from "../../../services/domain/hosts/signs.ts"

const programEndings = process.platform === "win32" ? [".exe", ".cmd"] : [""]

/** Why the host seems to be in use, or nothing. */
export const signOfHost = Effect.fnUntraced(function* (host: Host, home: string | undefined) {
  const files = yield* Files
  const { root, searchPath } = yield* Workspace
  const { inProject, programs, inHome } = hostSigns[host]
  const folders = searchPath.split(delimiter).filter(isAbsolute)
  const signs = [
    ...inProject.map((name) => ({ path: join(root, name), reason: `the project has ${name}` })),
    ...programs.flatMap((name) =>
      folders.flatMap((folder) =>
        programEndings.map((ending) => ({ path: join(folder, name + ending), reason: `${name} is on your PATH` }))
      )
    ),
    ...(home ? [{ path: join(home, inHome), reason: `you have ~/${inHome}` }] : [])
  ]
  const found = yield* Effect.findFirst(signs, ({ path }) => Effect.map(files.realPath(path), Option.isSome))
  if (Option.isSome(found)) return found.value.reason
  return (yield* CallerIdentity).hosts?.some((caller) => caller.host === host) ? "it runs this command" : undefined
})
