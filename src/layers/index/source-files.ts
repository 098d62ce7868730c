// The files behind a source: how they look from outside, and what they hold.
import { posix } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { FileError, RuleViolation } from "../../services/domain/errors.ts"
import type { Diagnostic } from "../../services/domain/facts.ts"
import { fingerprint } from "../../services/domain/hash.ts"
import { backlogParts } from "../../services/domain/intake/trackers.ts"
import { limits } from "../../services/domain/limits.ts"
import { adapterTraits, type Project, type Source } from "../../services/domain/manifest.ts"
import { Files } from "../../services/Files.ts"

export interface Content {
  readonly fingerprint: string
  readonly files: ReadonlyArray<{ readonly path: string; readonly bytes: Uint8Array }>
}

export const contentOf = (source: Source, files: Content["files"]): Content => ({
  files,
  fingerprint: fingerprint(
    !adapterTraits[source.adapter].folder && files[0]
      ? files[0].bytes
      : files.map(({ path, bytes }) => `${path}\0${fingerprint(bytes)}`).join("\0")
  )
})

const markdownUnder = (folder: string, depth: number): Effect.Effect<ReadonlyArray<string>, FileError, Files> =>
  Effect.gen(function* () {
    const entries = yield* Effect.flatMap(Files, (files) => files.list(folder))
    const found = yield* Effect.forEach(entries, ({ name, kind }) => {
      const path = folder === "." ? name : `${folder}/${name}`
      if (name.startsWith(".") || name === "node_modules") return Effect.succeed([])
      if (kind === "directory" && depth > 0) return markdownUnder(path, depth - 1)
      return Effect.succeed(kind === "file" && /\.(md|markdown)$/i.test(name) ? [path] : [])
    })
    return found.flat()
  })

const backlogFiles = Effect.fnUntraced(function* (folder: string) {
  const files = yield* Files
  // Any part may be absent, but a folder that has gone must not read as one without work.
  yield* files.list(folder)
  const parts = yield* Effect.filter(
    backlogParts.map((part) => posix.join(folder, part)),
    (path) =>
      Effect.map(
        files.stat(path),
        Option.exists(({ kind }) => kind === "directory")
      )
  )
  const paths = yield* Effect.forEach(parts, (part) => markdownUnder(part, limits.scanDepth))
  return paths.flat().filter((path) => !/\/readme\.md$/i.test(path))
})

const pathsOf = (source: Source) => {
  if (source.adapter === "backlog-md-v1") return backlogFiles(source.path)
  return adapterTraits[source.adapter].folder
    ? markdownUnder(source.path, source.options.recursive === false ? 0 : limits.scanDepth)
    : Effect.succeed([source.path])
}

/** What can be told without reading. A source that cannot be looked at has no signature. */
export const glanceAt = Effect.fnUntraced(
  function* (source: Source) {
    const files = yield* Files
    const paths = yield* pathsOf(source)
    const stats = yield* Option.all(yield* Effect.forEach(paths, files.stat))
    return {
      signature: fingerprint(stats.map(({ signature }, at) => `${paths[at]}:${signature}`).join("\0")),
      changedAt: stats.reduce((latest, { changedAt }) => Math.max(latest, changedAt), 0)
    }
  },
  Effect.orElseSucceed(() => ({ signature: null, changedAt: 0 }))
)

const unavailable = (source: Source, error: FileError | RuleViolation): Diagnostic => {
  if (error._tag === "SourceFault") return { ...error.fault, file: error.path }
  if (error._tag !== "NotFound") return { rule: "source_unavailable", message: error.message, repair: error.hint }
  return {
    rule: "source_missing",
    message: `The ${source.domain} source does not exist.`,
    repair: "Restore it, or correct its entry in .awr/project.toml."
  }
}

export const loadSource = (project: Project, source: Source): Effect.Effect<Content, Diagnostic, Files> =>
  Effect.gen(function* () {
    const files = yield* Files
    yield* files.confine(source.path, project.authorizedRoots)
    // The files of a folder share one source's allowance.
    let allowance: number = limits.sourceBytes
    const paths = yield* pathsOf(source)
    // No file that was listed is a link, but a folder that the format names may be one.
    for (const folder of new Set(paths.filter((path) => path !== source.path).map(posix.dirname))) {
      yield* files.confine(folder, project.authorizedRoots)
    }
    const loaded = yield* Effect.forEach(paths, (path) =>
      Effect.map(files.read(path, allowance), (bytes) => {
        allowance -= bytes.length
        return { path, bytes }
      })
    )
    return contentOf(source, loaded)
  }).pipe(Effect.mapError((error) => unavailable(source, error)))
