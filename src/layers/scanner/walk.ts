// The files that Git does not ignore, as a bounded stream. Symlinks are never followed.
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { InvalidInput } from "../../services/domain/errors.ts"
import type { SkipReason } from "../../services/domain/intake/inventory.ts"
import { limits, MiB } from "../../services/domain/limits.ts"
import { type FileKind, Files } from "../../services/Files.ts"
import type { ScanError } from "../../services/Scanner.ts"
import { type IgnoreRules, noIgnoreRules, withIgnoreFile } from "./ignore-rules.ts"

/** A file to look at, or a file or folder that was passed over. A folder's path ends in a slash. */
export interface Visit {
  readonly path: string
  readonly skipped?: SkipReason
}

export interface WalkBounds {
  readonly scannedFiles: number
  readonly scanDepth: number
}

export interface WalkOptions {
  /** What to pass over besides the ignored. */
  readonly skip?: (path: string, name: string) => SkipReason | undefined
  /** Files and folders that no ignore rule applies to, since Git tracks them or something in them. */
  readonly tracked?: ReadonlySet<string>
  /** A folder that holds one of these names belongs to another project. */
  readonly foreignMarks?: ReadonlyArray<string>
  readonly bounds?: WalkBounds
}

type Entries = ReadonlyArray<{ readonly name: string; readonly kind: FileKind }>

const overLimit = (limit: string, maximum: number, message: string) =>
  new InvalidInput({
    message,
    hint: "List the folders that hold no project documents in .gitignore, or point --project at a smaller folder.",
    details: { limit, maximum }
  })

const addIgnoreFile = (rules: IgnoreRules, folder: string, path: string) =>
  Files.pipe(
    Effect.flatMap((files) => files.read(path, MiB)),
    // Git reads these as bytes, so a comment in another encoding must not void the patterns.
    Effect.map((bytes) => withIgnoreFile(rules, folder, new TextDecoder().decode(bytes))),
    Effect.orElseSucceed(() => rules)
  )

export const walk = ({ skip, tracked, foreignMarks = [], bounds = limits }: WalkOptions = {}) => {
  const reasonToSkip = (path: string, { name, kind }: Entries[number], rules: IgnoreRules) => {
    if (kind === "symlink") return "symlink"
    if (kind === "other") return "special_file"
    return skip?.(path, name) ?? (!tracked?.has(path) && rules.ignores(path) ? "ignored" : undefined)
  }

  const visitEntries = Effect.fnUntraced(function* (folder: string, entries: Entries, outer: IgnoreRules) {
    const hasIgnoreFile = entries.some(({ name, kind }) => name === ".gitignore" && kind === "file")
    const rules = hasIgnoreFile ? yield* addIgnoreFile(outer, folder, `${folder}.gitignore`) : outer
    const visits: Array<Visit> = []
    const subfolders: Array<string> = []
    for (const entry of entries) {
      if (entry.name === ".git") continue
      const path = `${folder}${entry.name}${entry.kind === "directory" ? "/" : ""}`
      const skipped = reasonToSkip(path, entry, rules)
      if (skipped === undefined && entry.kind === "directory") subfolders.push(path)
      else visits.push({ path, skipped })
    }
    const below = Stream.flatMap(Stream.fromIterable(subfolders), (path) => enter(path, rules))
    return Stream.concat(Stream.fromIterable(visits), below)
  })

  const enter = (path: string, rules: IgnoreRules): Stream.Stream<Visit, ScanError, Files> =>
    Stream.unwrap(
      Effect.gen(function* () {
        const { scanDepth } = bounds
        if (path.split("/").length - 1 > scanDepth) {
          return yield* overLimit("scan_depth", scanDepth, `${path} lies beyond the scan depth limit of ${scanDepth}.`)
        }
        const entries = yield* Effect.option((yield* Files).list(path))
        if (Option.isNone(entries)) return Stream.succeed<Visit>({ path, skipped: "unreadable" })
        return entries.value.some(({ name }) => foreignMarks.includes(name))
          ? Stream.succeed<Visit>({ path, skipped: "nested_project" })
          : yield* visitEntries(path, entries.value, rules)
      })
    )

  const everything = Effect.gen(function* () {
    const rules = yield* addIgnoreFile(noIgnoreRules(), "", ".git/info/exclude")
    return yield* visitEntries("", yield* (yield* Files).list("."), rules)
  })

  const { scannedFiles } = bounds
  // Counted a folder at a time: an Effect for each file would take longer than listing it.
  return Stream.unwrap(everything).pipe(
    Stream.chunks,
    Stream.mapAccumEffect(0, (before, visits) => {
      const seen = before + Chunk.filter(visits, ({ skipped }) => skipped === undefined).length
      return seen <= scannedFiles
        ? Effect.succeed([seen, visits] as const)
        : overLimit("scanned_files", scannedFiles, `The project exceeds the limit of ${scannedFiles} scanned files.`)
    }),
    Stream.flattenChunks
  )
}
