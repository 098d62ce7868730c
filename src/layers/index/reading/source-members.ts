// The files that a source consists of today.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { posix } from "node:path"
import { Files } from "../../../services/Files.ts"
import type { FileError } from "../../../services/domain/errors.ts"
import { backlogParts, settingsFiles } from "../../../services/domain/intake/lists/trackers.ts"
import { limits } from "../../../services/domain/limits.ts"
import { adapterTraits, type Project, type Source } from "../../../services/domain/sources/manifest.ts"
import {
  archivePattern,
  beforeArchiving,
  isPattern,
  keyPrefixOf
} from "../../../services/domain/sources/source-paths.ts"
import { filesMatching, isA } from "../../../services/matching.ts"

export interface SourceMember {
  readonly path: string
  /** In place of the source's own `key_prefix`. */
  readonly keyPrefix?: string | undefined
  readonly archived?: true
}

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
  // Any part may be absent, but a folder that has gone must not read as one without work.
  yield* (yield* Files).list(folder)
  const parts = yield* Effect.filter(
    backlogParts.map((part) => posix.join(folder, part)),
    isA("directory")
  )
  const paths = yield* Effect.forEach(parts, (part) => markdownUnder(part, limits.scanDepth))
  return paths.flat().filter((path) => !/\/readme\.md$/i.test(path))
})

/** A change that was archived keeps its keys, unless a later one has taken its name. */
const archivedMembers = Effect.fnUntraced(function* (source: Source, live: ReadonlyArray<string>) {
  const pattern = archivePattern(source.path)
  const found = pattern === undefined ? [] : yield* filesMatching(pattern)
  const paths = isPattern(source.path) ? found : found.filter((path) => beforeArchiving(path) === source.path).slice(-1)
  const newest = new Map([...paths, ...live].map((path) => [beforeArchiving(path), path]))
  return paths.map((path): SourceMember => {
    const isNewest = newest.get(beforeArchiving(path)) === path
    const keyPrefix = isNewest ? keyPrefixOf(source, path) : `archive/${posix.basename(posix.dirname(path))}`
    return { path, keyPrefix, archived: true }
  })
})

export const filesOfSource = Effect.fnUntraced(function* ({ sources }: Pick<Project, "sources">, source: Source) {
  const { path, adapter, domain, options } = source
  const plain = (paths: ReadonlyArray<string>) => paths.map((path): SourceMember => ({ path }))
  const holdsLists = !adapterTraits[adapter].folder
  if (domain === "ledger" && isPattern(path)) {
    const live = yield* filesMatching(path)
    const members = holdsLists
      ? [
          ...live.map((file): SourceMember => ({ path: file, keyPrefix: keyPrefixOf(source, file) })),
          ...(yield* archivedMembers(source, live))
        ]
      : plain(live)
    // A file with an entry of its own is read by that entry, with its options.
    const own = new Set(sources.flatMap((other) => (other.domain === "ledger" ? other.path : [])))
    return members.filter(({ path }) => !own.has(path) && !own.has(beforeArchiving(path)))
  }
  if (adapter === "backlog-md-v1") return plain(yield* backlogFiles(path))
  if (!holdsLists) return plain(yield* markdownUnder(path, options.recursive === false ? 0 : limits.scanDepth))
  const mayHaveMoved = domain === "ledger" && archivePattern(path) !== undefined && !(yield* isA("file")(path))
  const moved = mayHaveMoved ? yield* archivedMembers(source, []) : []
  return moved.length > 0 ? moved : plain([path])
})

/** The file in which the source's tool keeps the settings that bear on it. */
export const settingsOf = (source: Source) =>
  Effect.map(Effect.findFirst(settingsFiles(source), isA("file")), Option.getOrUndefined)
