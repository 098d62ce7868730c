// Questions about the project's files that need no index.
import { relative, sep } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { limits } from "../../services/domain/limits.ts"
import { manifestPath } from "../../services/domain/manifest.ts"
import { Files } from "../../services/Files.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"

export const exists = (path: string) => Effect.flatMap(Files, (files) => Effect.map(files.stat(path), Option.isSome))

/** With forward slashes, and empty for the root itself. */
export const pathFrom = (root: string, path: string) => relative(root, path).replaceAll(sep, "/")

export const manifestOnDisk = Effect.gen(function* () {
  const text = yield* (yield* Files).readText(manifestPath, limits.manifestBytes)
  return yield* (yield* SourceIndex).decodeManifest(manifestPath, text)
})

export const isLocal = Effect.gen(function* () {
  return (yield* exists(manifestPath)) && (yield* manifestOnDisk).project.local === true
})
