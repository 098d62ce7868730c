// The files that a verification rests on.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Git } from "../../services/Git.ts"
import { InvalidInput } from "../../services/domain/errors.ts"
import { limits } from "../../services/domain/limits.ts"
import { walk } from "./walk.ts"

/** Without Git nobody has had a reason to ignore installed packages. */
const listByWalking = walk({ skip: (_path, name) => (name === "node_modules" ? "ignored" : undefined) }).pipe(
  Stream.filter(({ skipped }) => skipped === undefined || skipped === "symlink"),
  Stream.map(({ path }) => ({ path, tracked: false })),
  Stream.runCollect,
  Effect.map((found) => [...found])
)

export const listSourceFiles = Effect.fnUntraced(function* (wanted: (path: string) => boolean) {
  const byGit = yield* (yield* Git).files
  // Git lists nothing in a project that lies in a folder which an outer repository ignores.
  const listed = byGit.length > 0 ? byGit : yield* listByWalking
  const chosen = listed.filter(({ path }) => wanted(path))
  if (chosen.length > limits.scannedFiles) {
    return yield* new InvalidInput({
      message: `The project exceeds the limit of ${limits.scannedFiles} scanned files.`,
      hint: "Name the folders that matter with --source."
    })
  }
  return chosen
})
