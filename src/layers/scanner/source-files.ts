// The files that a verification rests on, where Git cannot list them.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { InvalidInput } from "../../services/domain/errors.ts"
import { limits } from "../../services/domain/limits.ts"
import { walk } from "./walk.ts"

export const listSourceFiles = Effect.fnUntraced(function* (wanted: (path: string) => boolean) {
  // Without Git nobody has had a reason to ignore installed packages.
  const chosen = yield* walk({ skip: (_path, name) => (name === "node_modules" ? "ignored" : undefined) }).pipe(
    Stream.filter(({ path, skipped }) => (skipped === undefined || skipped === "symlink") && wanted(path)),
    Stream.map(({ path }) => path),
    Stream.runCollect
  )
  if (chosen.length <= limits.scannedFiles) return [...chosen]
  return yield* new InvalidInput({
    message: `The project exceeds the limit of ${limits.scannedFiles} scanned files.`,
    hint: "Name the folders that matter with --source."
  })
})
