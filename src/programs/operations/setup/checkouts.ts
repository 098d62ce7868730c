// Where the project lies in its Git repository, read from Git's own files.
import { basename, dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { ancestors } from "../../../services/domain/ancestors.ts"
import { limits } from "../../../services/domain/limits.ts"
import { manifestPath } from "../../../services/domain/manifest.ts"
import { Files } from "../../../services/Files.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { exists, pathFrom } from "../project-files.ts"

/** The path that one of Git's one-line files names. */
const pointer = Effect.fnUntraced(function* (file: string) {
  const files = yield* Files
  if (!Option.exists(yield* files.stat(file), ({ kind }) => kind === "file")) return undefined
  const text = yield* files.readText(file, limits.manifestBytes)
  return resolve(dirname(file), text.replace(/^gitdir:/, "").trim())
})

export const repository = Effect.gen(function* () {
  const { root } = yield* Workspace
  const top = Option.getOrUndefined(yield* Effect.findFirst(ancestors(root), (folder) => exists(join(folder, ".git"))))
  if (top === undefined) return undefined
  const own = (yield* pointer(join(top, ".git"))) ?? join(top, ".git")
  const common = (yield* pointer(join(own, "commondir"))) ?? own
  const prefix = pathFrom(top, root)
  const linked = common !== own
  // A bare repository has no main checkout.
  const mainRoot = linked && basename(common) === ".git" ? join(dirname(common), prefix) : undefined
  return { common, prefix, linked, mainRoot }
})

/** The project's folder in each linked worktree that has a manifest. */
export const linkedProjects = Effect.gen(function* () {
  const git = yield* repository
  if (!git || !(yield* exists(join(git.common, "worktrees")))) return []
  const links = yield* Effect.forEach(yield* (yield* Files).list(join(git.common, "worktrees")), ({ name }) =>
    pointer(join(git.common, "worktrees", name, "gitdir"))
  )
  const roots = links.flatMap((link) => (link === undefined ? [] : join(dirname(link), git.prefix)))
  return yield* Effect.filter(roots, (root) => exists(join(root, manifestPath)))
})
