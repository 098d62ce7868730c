// The files that a pattern matches today.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { posix } from "node:path"
import { type FileKind, Files } from "./Files.ts"
import { isPattern, matchesName } from "./domain/sources/source-paths.ts"

export const isA = (kind: FileKind) => (path: string) =>
  Effect.map(
    Effect.flatMap(Files, (files) => files.stat(path)),
    Option.exists((stat) => stat.kind === kind)
  )

// Sprint 2 comes before sprint 10.
const padded = (path: string) => path.replace(/\d+/g, (digits) => digits.padStart(12, "0"))

export const filesMatching = Effect.fnUntraced(function* (pattern: string) {
  const files = yield* Files
  let found: ReadonlyArray<string> = ["."]
  for (const part of pattern.split("/")) {
    const names = (folder: string) =>
      isPattern(part)
        ? files.list(folder).pipe(
            Effect.map((entries) => entries.flatMap(({ name }) => (matchesName(part, name) ? name : []))),
            Effect.catchTag("NotFound", () => Effect.succeed([]))
          )
        : Effect.succeed([part])
    const folders = yield* Effect.filter(found, isA("directory"))
    const paths = yield* Effect.forEach(folders, (folder) =>
      Effect.map(names(folder), (all) => all.map((name) => posix.join(folder, name)))
    )
    found = paths.flat()
  }
  return (yield* Effect.filter(found, isA("file"))).sort((a, b) => (padded(a) < padded(b) ? -1 : 1))
})
