// The package's workflow bundle includes this module, so it must reach for no database.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { isAbsolute, join } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Workspace } from "../../../services/Workspace.ts"

/**
 * Hashes files one by one, and leaves out whatever is missing or is no file. `symlinks` says whether a symlink is bound
 * by where it points, or a path with one anywhere in it counts as missing.
 */
export const hashFiles = Effect.fnUntraced(function* (
  paths: ReadonlyArray<string>,
  symlinks: "hashLink" | "treatAsMissing"
) {
  const files = yield* Files
  const { root } = yield* Workspace
  const hashes = new Map<string, string>()
  for (const path of paths) {
    // Only a run's own logs come by absolute path, and in a linked worktree they lie outside the checkout.
    if (symlinks === "treatAsMissing" && !isAbsolute(path)) {
      if (!Option.contains(yield* Effect.option(files.confine(path)), join(root, path))) continue
    }
    const hash = yield* files.hash(path)
    if (Option.isSome(hash)) hashes.set(path, hash.value)
  }
  return hashes
})
