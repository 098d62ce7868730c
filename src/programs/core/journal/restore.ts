import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { basename, join, resolve } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { MutationConflict, NotFound, type NotInitialized, SourceConflict } from "../../../services/domain/errors.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { manifestPath } from "../../../services/domain/sources/manifest.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { LiveRun, liveRuns, refuseLiveRuns } from "../executions/live-runs.ts"
import { exists } from "../project/files.ts"
import { finishBackup, newBackupFolder } from "./backup.ts"
import { openBackup, refuseDamaged } from "./check.ts"
import { beforeRestore, hashOrNull, isRuntimeFile, journalName } from "./folder.ts"

export const RestorePreview = Schema.Struct({
  fingerprint: Schema.String,
  path: Schema.String,
  backup_revision: Schema.Number,
  /** Null when the journal cannot be read, as is the count below. */
  current_revision: Schema.NullOr(Schema.Number),
  /** The journal's events that the backup lacks. */
  events_set_aside: Schema.NullOr(Schema.Number),
  /** Keys that the restored journal will not know, and would therefore run again. */
  executions_set_aside: Texts,
  /** Executions that have not been seen to end, on any machine. */
  executions_live: Schema.Array(LiveRun),
  files_restored: Texts,
  sources_changed: Texts
})
export type RestorePreview = typeof RestorePreview.Type

const sharedLength = (ours: ReadonlyArray<string>, theirs: ReadonlyArray<string>) => {
  const differing = ours.findIndex((id, at) => id !== theirs[at])
  return differing === -1 ? ours.length : differing
}

/** `awr init` would make another project, which would then refuse this backup. */
const withoutManifest = Effect.fnUntraced(function* (given: string, error: NotInitialized) {
  const manifest = resolve((yield* Workspace).cwd, given, basename(manifestPath))
  if (!(yield* Effect.orElseSucceed(exists(manifest), () => false))) return error
  const folder = shellWord(join(error.root, ".awr"))
  return new NotFound({
    message: error.message,
    hint: `If this is the backup's project, bring its manifest back first: mkdir -p ${folder} && cp ${shellWord(manifest)} ${folder}`,
    details: error.details
  })
})

export const planRestore = Effect.fnUntraced(function* (given: string) {
  const journal = yield* Journal
  const project = yield* Effect.catchTag((yield* SourceIndex).project, "NotInitialized", (error) =>
    Effect.flatMap(withoutManifest(given, error), Effect.fail)
  )
  const backup = yield* openBackup(given)
  yield* refuseDamaged("That backup is damaged", backup.problems, "Use another one. Nothing was changed.")
  // One without its journal has just been refused.
  const copy = yield* Effect.orDie(Effect.fromNullable(backup.copy))
  if (backup.listing && backup.listing.project.id !== project.id) {
    return yield* new SourceConflict({
      message: `That is a backup of another project, ${backup.listing.project.name}. Nothing was changed.`,
      hint: `If this is that project under a new key, name the journal itself: ${shellWord(backup.journal)}`
    })
  }

  const current = yield* journal.upkeep.examine()
  const readable = current.faults.every(({ part }) => part !== "storage")
  const shared = sharedLength(current.event_ids, backup.event_ids)
  const runs = current.faults.length > 0 ? [] : yield* journal.list("execution", { changedAfter: shared })
  const known = runs.length > 0 ? yield* journal.list("execution", { changedAfter: shared, before: shared + 1 }) : []
  const isSound = current.faults.length === 0
  // Damage must not stand in the way of its own repair, but what can still be read of the journal counts.
  const live = !readable ? [] : yield* isSound ? liveRuns() : Effect.orElseSucceed(liveRuns(), () => [])
  const files = yield* Effect.filter(backup.listing?.files ?? [], ({ path, sha256 }) =>
    path === journalName
      ? Effect.succeed(false)
      : Effect.map(hashOrNull(`.awr/${path}`), (found) => found === null || (found !== sha256 && isRuntimeFile(path)))
  )
  const sources = yield* Effect.filter(
    (backup.listing?.sources ?? []).filter(({ path }) => project.sources.some((source) => source.path === path)),
    ({ path, sha256 }) => Effect.map(hashOrNull(path), (found) => found !== sha256)
  )
  const preview: RestorePreview = {
    fingerprint: `sha256:${hashOf([backup.event_ids.at(-1), current.event_ids.at(-1), files])}`,
    path: backup.path,
    backup_revision: backup.event_ids.length,
    current_revision: readable ? current.event_ids.length : null,
    events_set_aside: readable ? current.event_ids.length - shared : null,
    executions_set_aside: runs.filter(({ id }) => !known.some((run) => run.id === id)).map(({ key }) => key),
    executions_live: live,
    files_restored: files.map(({ path }) => path),
    sources_changed: sources.map(({ path }) => path)
  }
  return { preview, copy, current, isSound }
})

export const restoreJournal = Effect.fnUntraced(function* (given: string, expected: string | undefined, force = false) {
  const journal = yield* Journal
  const files = yield* Files
  const { preview, copy, current, isSound } = yield* planRestore(given)
  const outdated = new MutationConflict({
    message: "The journal or the backup has changed since that preview. Nothing was changed.",
    hint: `Preview it again: awr runtime restore-preview ${shellWord(given)}`
  })
  if (expected !== undefined && expected !== preview.fingerprint) return yield* outdated
  const byForce = force ? undefined : `awr runtime restore ${shellWord(given)} --force`
  yield* refuseLiveRuns(preview.executions_live, byForce)

  const folder = yield* newBackupFolder(beforeRestore)
  let replacedRevision = 0
  const underLock = Effect.gen(function* () {
    replacedRevision = yield* journal.revision
    if (!isSound || replacedRevision === preview.current_revision) return
    // Someone has written since the preview, and may have started an execution.
    yield* expected === undefined ? refuseLiveRuns(yield* liveRuns(), byForce) : outdated
  })
  yield* copy.restore(current, join(folder, journalName), underLock)
  const kept = yield* finishBackup(folder, beforeRestore, replacedRevision)
  for (const path of preview.files_restored) yield* files.copy(join(preview.path, path), `.awr/${path}`)
  return { preview, kept }
}, Effect.scoped)
