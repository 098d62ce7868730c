import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Stream from "effect/Stream"
import { fingerprint } from "../../services/domain/hash.ts"
import type { Inventory, ScannedFile, Skipped, SkipReason } from "../../services/domain/intake/inventory.ts"
import { limits } from "../../services/domain/limits.ts"
import { intakeFolder } from "../../services/domain/manifest.ts"
import { Files } from "../../services/Files.ts"
import { type Visit, walk, type WalkBounds } from "./walk.ts"

const knownHiddenFolders = [".kiro/specs/", ".backlog/", ".beads/", ".taskmaster/", `${intakeFolder}/`]
const vendorAndBuildFolders = new Set(["node_modules", "vendor", "target", "dist", "build", "venv", "__pycache__"])
const documentName = /\.(md|markdown|ya?ml|toml|jsonl?)$/i
const sensitiveName = /\.(pem|key)$|credentials|secrets/i

const skip = (path: string, name: string): SkipReason | undefined => {
  if (knownHiddenFolders.some((known) => known.startsWith(path) && path.endsWith("/"))) return undefined
  const besideKnown = path.startsWith(".") && !knownHiddenFolders.some((known) => path.startsWith(known))
  if (name.startsWith(".") || besideKnown) return "hidden"
  if (path.endsWith("/") && vendorAndBuildFolders.has(name)) return "vendor_or_build"
  return sensitiveName.test(name) ? "sensitive_name" : undefined
}

const measure = Effect.fnUntraced(function* (path: string, maxBytes: number) {
  const files = yield* Files
  const { size } = yield* Effect.flatten(files.stat(path))
  // An oversized document stays listed, so that it is refused by name if it turns out to be a source.
  const hashed = documentName.test(path) && size <= maxBytes
  return { path, size, fingerprint: hashed ? fingerprint(yield* files.read(path, maxBytes)) : null }
})

export const takeInventory = Effect.fnUntraced(function* (
  bounds: WalkBounds & { readonly sourceBytes: number } = limits
) {
  const examine = ({ path, skipped }: Visit): Effect.Effect<Either.Either<ScannedFile, Skipped>, never, Files> =>
    skipped === undefined
      ? Effect.either(
          Effect.mapError(measure(path, bounds.sourceBytes), () => ({ path, reason: "unreadable" as const }))
        )
      : Effect.succeed(Either.left({ path, reason: skipped }))

  // All names first: a project over the limits is refused before any file is read.
  const visits = yield* Stream.runCollect(walk({ skip, foreignMarks: [".git", ".awr"], bounds }))
  const sorted = [...visits].sort((a, b) => (a.path < b.path ? -1 : 1))
  const [skipped, files] = Arr.separate(yield* Effect.forEach(sorted, examine))
  return { files, skipped } satisfies Inventory
})
