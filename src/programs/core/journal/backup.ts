import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { join, resolve } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Journal, type JournalFault } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { SourceConflict } from "../../../services/domain/errors.ts"
import { ignoreAll } from "../../../services/domain/sources/manifest.ts"
import { version } from "../../version.ts"
import { refuseDamaged } from "./check.ts"
import { backupsFolder, filesToKeep, hashOrNull, journalName, type Listing, listingName } from "./folder.ts"
import { journalLoss } from "./loss.ts"

export const Backup = Schema.Struct({
  path: Schema.String,
  project_revision: Schema.Number,
  created_at: Schema.Number,
  file_count: Schema.Number
})
export type Backup = typeof Backup.Type

/** A folder in the usual place, which Git ignores even when .awr has no ignore file of its own. */
export const backupFolder = Effect.fnUntraced(function* (name: string) {
  yield* (yield* Files).overwrite(`${backupsFolder}/.gitignore`, ignoreAll)
  return join((yield* Workspace).root, backupsFolder, name)
})

/** A folder that no other backup has, named so that the newest sorts last. */
export const newBackupFolder = Effect.fnUntraced(function* (reason: string) {
  const time = new Date(yield* Clock.currentTimeMillis).toISOString()
  const unique = (yield* (yield* Journal).newId).slice(-4)
  return yield* backupFolder([time.replace(/[-:]|\.\d+/g, ""), unique, reason.replace(/\W+/g, "-")].join("-"))
})

/** Adds the other files to a folder that has its journal. The listing comes last, and marks the backup as finished. */
export const finishBackup = Effect.fnUntraced(function* (folder: string, reason: string, project_revision: number) {
  const files = yield* Files
  const { id, name, sources } = yield* (yield* SourceIndex).project
  const kept = yield* filesToKeep()
  for (const { path, from } of kept) yield* files.copy(from, join(folder, path))
  const listing: Listing = {
    version: 1,
    awr_version: version,
    created_at: yield* Clock.currentTimeMillis,
    reason,
    project: { id, name },
    project_revision,
    sources: yield* Effect.forEach(sources, ({ path }) => Effect.map(hashOrNull(path), (sha256) => ({ path, sha256 }))),
    files: yield* Effect.forEach([journalName, ...kept.map(({ path }) => path)], (path) =>
      Effect.map(hashOrNull(join(folder, path)), (sha256) => ({ path, sha256: sha256 ?? "" }))
    )
  }
  yield* files.overwrite(join(folder, listingName), `${JSON.stringify(listing, null, 2)}\n`)
  return { path: folder, project_revision, created_at: listing.created_at, file_count: listing.files.length }
})

const emptyFolder = Effect.fnUntraced(function* (given: string) {
  const files = yield* Files
  const folder = resolve((yield* Workspace).cwd, given)
  const found = Option.getOrUndefined(yield* files.stat(folder))
  if (!found || (found.kind === "directory" && (yield* files.list(folder)).length === 0)) return folder
  return yield* new SourceConflict({
    message: `${given} is already there, and a backup overwrites nothing.`,
    hint: "Name a new or empty folder."
  })
})

/** Gives the copy's revision. It is read back before it counts, and any fault that `matters` refuses it. */
export const copyJournal = Effect.fnUntraced(function* (folder: string, matters: (fault: JournalFault) => boolean) {
  const { upkeep } = yield* Journal
  yield* upkeep.backup(join(folder, journalName))
  const { event_ids, faults } = yield* upkeep.examine(join(folder, journalName))
  yield* refuseDamaged(
    "The journal is damaged, so its copy is no backup",
    faults.filter(matters).map(({ detail }) => detail),
    "Find the repair: awr doctor"
  )
  return event_ids.length
})

/** The journal goes first: every file that it names exists by then. */
export const takeBackup = Effect.fnUntraced(function* ({ to, reason }: { to?: string; reason: string }) {
  yield* (yield* SourceIndex).project
  // A backup of nothing would pass for the newest. It needs no index, so one that cannot answer does not stop it.
  yield* (yield* Effect.orElseSucceed(journalLoss, () => undefined)) ?? Effect.void
  const folder = yield* to === undefined ? newBackupFolder(reason) : emptyFolder(to)
  const backup: Backup = yield* finishBackup(folder, reason, yield* copyJournal(folder, () => true))
  return backup
})
