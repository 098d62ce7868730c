// Brings back a manifest that was never committed, and so went with git clean.
import * as Effect from "effect/Effect"
import { join } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Git } from "../../../services/Git.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { InvalidTransition, NotFound } from "../../../services/domain/errors.ts"
import { limits } from "../../../services/domain/limits.ts"
import { manifestPath } from "../../../services/domain/sources/manifest.ts"
import { exists } from "../project/files.ts"

export const restoreManifest = Effect.fnUntraced(function* () {
  const files = yield* Files
  if (yield* exists(manifestPath)) {
    return yield* new InvalidTransition({
      message: "The manifest is there. Nothing was changed.",
      hint: "Run awr status."
    })
  }
  const kept = yield* (yield* Git).keptSetup
  if (!kept) {
    return yield* new NotFound({
      message: `Git's folder holds no copy of a manifest for ${(yield* Workspace).root}.`,
      hint: "Name the project's folder with --project, or set a new project up: awr init"
    })
  }
  const missing = yield* Effect.filter(kept.paths, (path) => Effect.negate(exists(join(kept.root, ".awr", path))))
  // The manifest comes last, so an interrupted run can simply be repeated.
  const isManifest = (path: string) => Number(`.awr/${path}` === manifestPath)
  const ordered = missing.toSorted((a, b) => isManifest(a) - isManifest(b))
  for (const path of ordered) {
    const bytes = yield* files.read(join(kept.folder, path), limits.sourceBytes)
    yield* files.create(join(kept.root, ".awr", path), Buffer.from(bytes).toString())
  }
  return { ok: true, root: kept.root, restored: ordered.map((path) => `.awr/${path}`) }
})
