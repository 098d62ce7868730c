// What a backup's folder holds: the journal, copies of the other files in .awr, and a list of them all.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Files } from "../../../services/Files.ts"
import type { Io, NotFound } from "../../../services/domain/errors.ts"
import { committedNames } from "../../../services/domain/sources/manifest.ts"

export const backupsFolder = ".awr/backups"
export const journalName = "journal.db"
export const listingName = "backup.json"
/** The `reason` of the backup that holds what a restore replaced. */
export const beforeRestore = "before restore"

/** AWR alone writes these, so a restore replaces them. Of the user's files it brings back only those that are missing. */
const runtimeFolders = ["executions", "artifacts", "workflows", "handoffs", "clients"]

export const isRuntimeFile = (path: string) => runtimeFolders.includes(path.split("/")[0] ?? "")

const BackedUpPath = Schema.String.pipe(
  Schema.filter((path) => {
    const parts = path.split(/[\\/]/)
    const isKnown = [journalName, ...runtimeFolders, ...committedNames].includes(parts[0] ?? "")
    return (isKnown && !parts.includes("..")) || "is not a file that a backup holds"
  })
)

export const Listing = Schema.Struct({
  version: Schema.Literal(1),
  awr_version: Schema.String,
  created_at: Schema.Number,
  reason: Schema.String,
  project: Schema.Struct({ id: Schema.String, name: Schema.String }),
  project_revision: Schema.Number,
  /** The sources stay in the project. Their hashes tell whether they have moved on since. */
  sources: Schema.Array(Schema.Struct({ path: Schema.String, sha256: Schema.NullOr(Schema.String) })),
  files: Schema.Array(Schema.Struct({ path: BackedUpPath, sha256: Schema.String }))
})
export type Listing = typeof Listing.Type

export const hashOrNull = (path: string) =>
  Effect.flatMap(Files, (files) => Effect.map(files.hash(path), Option.getOrNull))

interface KeptFile {
  /** Its path in .awr, and in the backup. */
  readonly path: string
  readonly from: string
}

/** A shared file may be a link to one in the project, which is then what the backup holds. */
const linkedFile = Effect.fnUntraced(
  function* (path: string) {
    const files = yield* Files
    const from = yield* files.confine(`.awr/${path}`)
    return Option.exists(yield* files.stat(from), ({ kind }) => kind === "file") ? [{ path, from }] : []
  },
  Effect.catchTag("RuleViolation", "NotFound", () => Effect.succeed([]))
)

/** The files of .awr that a backup holds. */
export const filesToKeep = (below = ""): Effect.Effect<ReadonlyArray<KeptFile>, Io | NotFound, Files> =>
  Effect.gen(function* () {
    const entries = yield* (yield* Files).list(`.awr/${below}`)
    const wanted = entries.filter(({ name }) =>
      below === "" ? [...runtimeFolders, ...committedNames].includes(name) : !name.endsWith(".awr-tmp")
    )
    const found = yield* Effect.forEach(wanted, ({ name, kind }) => {
      const path = below + name
      if (kind === "directory") return filesToKeep(`${path}/`)
      if (kind === "symlink" && !isRuntimeFile(path)) return linkedFile(path)
      return Effect.succeed(kind === "file" ? [{ path, from: `.awr/${path}` }] : [])
    })
    return found.flat()
  })
