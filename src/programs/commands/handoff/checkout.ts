// What a packet says of the checkout itself: its changes, and the instructions that apply to them.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { posix, relative, resolve, sep } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Git } from "../../../services/Git.ts"
import { Workspace } from "../../../services/Workspace.ts"
import type { GitState } from "../../../services/domain/intake/inventory.ts"

/** The packet's own file is no change to the project, or every packet would have drifted once it was written. */
export const gitStateBeside = Effect.fnUntraced(function* (file: string | undefined) {
  const { root, cwd } = yield* Workspace
  const git = yield* (yield* Git).status
  if (file === undefined || git.state !== "repository") return git
  const own = relative(root, resolve(cwd, file)).replaceAll(sep, "/")
  const dirty_paths = git.dirty_paths.filter((path) => path !== own)
  return { ...git, dirty_paths, dirty_total: git.dirty_total - (git.dirty_paths.length - dirty_paths.length) }
})

const instructionNames = ["AGENTS.md", "AGENTS.override.md", "CLAUDE.md"]

const foldersAbove = (path: string) => path.split("/").map((_, depth, parts) => parts.slice(0, depth).join("/"))

const isWithin = (path: string) => !posix.isAbsolute(path) && !path.split("/").includes("..")

/** Those at the root, and those in the folders above a changed file or a path of the work, which may be a folder. */
export const instructionFiles = Effect.fnUntraced(function* (git: GitState, workPaths: ReadonlyArray<string> = []) {
  const files = yield* Files
  const changed = git.state === "repository" ? git.dirty_paths : []
  const folders = ["", ...[...changed, ...workPaths.filter(isWithin).map((path) => `${path}/`)].flatMap(foldersAbove)]
  const paths = new Set(folders.flatMap((folder) => instructionNames.map((name) => posix.join(folder, name))))
  return yield* Effect.filter(paths, (path) =>
    Effect.orElseSucceed(Effect.map(files.stat(path), Option.isSome), () => false)
  )
})
