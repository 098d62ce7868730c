// What AWR can see for itself of the work since its last save. It is live, so it stands outside the context and its hash.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import ms from "ms"
import { Files } from "../../../services/Files.ts"
import { Git } from "../../../services/Git.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { isWorkFile } from "../../../services/domain/completion/source-binding.ts"
import { bullet } from "../../../services/domain/context/chunks.ts"
import { type Execution, filesOf, outcomeWords } from "../../../services/domain/journal/executions.ts"
import type { Session } from "../../../services/domain/journal/records.ts"
import { notesAbout } from "../../../services/domain/notes/notes.ts"
import { withholdCredentials } from "../../../services/domain/secrets/screen.ts"
import { Text, Texts } from "../../../services/domain/sources/facts.ts"
import { clip } from "../../../services/domain/text/wording.ts"
import { readNotes } from "../../../services/notes.ts"
import { knownOutputs } from "../completion/sources.ts"
import { outputTail } from "../executions/observe.ts"
import { folderOfCheckout } from "../project/checkouts.ts"
import { lastCheckpoint } from "../sessions/checkpoints.ts"

export const SinceSave = Schema.Struct({
  /** Null where nothing was saved, and this goes back to the start of the work. */
  saved_ms_ago: Schema.NullOr(Schema.Number),
  /** `unknown` where Git is missing or took too long. */
  changes: Schema.Literal("known", "unknown", "no_repository"),
  /** The folder that was looked at, if it is another checkout's. */
  folder: Text,
  commits: Schema.Array(Schema.Struct({ id: Schema.String, subject: Schema.String })),
  commit_total: Schema.Number,
  files: Schema.Array(
    Schema.Struct({ path: Schema.String, added: Schema.NullOr(Schema.Number), removed: Schema.NullOr(Schema.Number) })
  ),
  file_total: Schema.Number,
  /** Those that were uncommitted at the save already, and have not changed since. */
  earlier_files: Texts,
  failed_check: Schema.NullOr(
    Schema.Struct({ command: Schema.String, outcome: Schema.String, output_tail: Schema.String })
  ),
  /** Some of those files have changed since the last check ran, so its outcome may no longer hold. */
  checks_outdated: Schema.Boolean,
  /** The project's notes about those files. */
  notes: Texts
})
export type SinceSave = typeof SinceSave.Type

const budget = "2 seconds"
const most = { commits: 5, files: 10, notes: 3 }

/** File times tick coarsely, so an edit just after a save may bear an earlier time. */
const tickMs = 20

export const hasChanges = ({ commit_total, file_total }: SinceSave) => commit_total + file_total > 0

/** The agent's own last save, or else the start of the work. */
export const lastSaveOf = Effect.fnUntraced(function* (session: Session) {
  const checkpoint = yield* lastCheckpoint(session)
  if (checkpoint?.saved) return { ...checkpoint.saved, isSaved: true }
  const stretches = session.work ? yield* (yield* Journal).list("stretch", { work: session.work, open: true }) : []
  const start = {
    commit: stretches.at(-1)?.base ?? null,
    file_time: stretches.length === 1 ? (stretches[0]?.departure?.at ?? 0) : 0
  }
  return checkpoint?.delivery_key === null
    ? { ...start, at: checkpoint.created_at, isSaved: true }
    : { ...start, at: session.started_at, isSaved: false }
})

const checksOf = Effect.fnUntraced(function* ({ work, branch_id: branch }: Session) {
  return (yield* (yield* Journal).list("execution", { work, branch, limit: 10 })).filter(({ verifies }) => verifies)
})

/** By its log's time, which is on the same clock as the files'. */
const fileTimeOf = Effect.fnUntraced(function* (run: Execution) {
  const { stdout_path } = filesOf(run, yield* Workspace)
  const stats = yield* Effect.orElseSucceed((yield* Files).stat(stdout_path), Option.none)
  return Option.getOrUndefined(stats)?.changedAt ?? Infinity
})

/** Of a check's latest run, if that failed. */
const failedCheck = Effect.fnUntraced(function* (runs: ReadonlyArray<Execution>) {
  const latest = Arr.dedupeWith(runs, (a, b) => a.purpose === b.purpose).filter(
    ({ verifies }) => verifies?.source_sha === runs[0]?.verifies?.source_sha
  )
  const run = latest.find(({ status }) => status === "failed")
  return run
    ? {
        command: run.purpose,
        outcome: outcomeWords(run),
        output_tail: yield* outputTail(run, { lines: 16, characters: 800, isFailure: true })
      }
    : null
})

/** `checkout` names another checkout of this clone to look at. What the branch `upstream` has is left out. */
export const sinceSave = Effect.fnUntraced(function* (session: Session, checkout?: string, upstream?: string) {
  const versions = yield* (yield* Git).versions
  const save = yield* lastSaveOf(session)
  const folder = checkout === undefined ? undefined : yield* folderOfCheckout(checkout)
  const activity =
    versions && (checkout === undefined || folder)
      ? Option.getOrUndefined(
          yield* Effect.option(Effect.timeout(versions.activity(upstream ?? save.commit, folder), budget))
        )
      : undefined
  const isWork = isWorkFile(yield* (yield* SourceIndex).project)
  const outputs = activity?.files.length ? yield* knownOutputs : new Map()
  const [earlier, files] = Arr.partition(
    activity?.files.filter(({ path }) => isWork(path) && !outputs.has(path)) ?? [],
    ({ changedAt }) => changedAt === null || changedAt > save.file_time - tickMs
  )
  const paths = [...files, ...earlier].map(({ path }) => path)
  const runs = yield* checksOf(session)
  const checkedAt = runs[0] && paths.length > 0 ? yield* fileTimeOf(runs[0]) : Infinity
  const notes = paths.length === 0 ? [] : notesAbout(yield* readNotes, paths)
  return {
    saved_ms_ago: save.isSaved ? (yield* (yield* Journal).now) - save.at : null,
    changes: activity ? "known" : versions ? "unknown" : "no_repository",
    folder: folder ?? null,
    commits:
      activity?.commits
        .slice(0, most.commits)
        .map(({ id, subject }) => ({ id, subject: withholdCredentials(subject) })) ?? [],
    commit_total: activity?.commits.length ?? 0,
    files: files.slice(0, most.files).map(({ changedAt, ...file }) => file),
    file_total: files.length,
    earlier_files: save.isSaved ? earlier.slice(0, most.files).map(({ path }) => path) : [],
    failed_check: yield* failedCheck(runs),
    checks_outdated: [...files, ...earlier].some(({ changedAt }) => (changedAt ?? 0) > checkedAt),
    notes: notes.slice(0, most.notes).map(({ text }) => text)
  } satisfies SinceSave
})

const ago = (milliseconds: number) => (milliseconds < 60_000 ? "under a minute" : ms(milliseconds, { long: true }))

export const changeLinesOf = ({ commits, commit_total, files, file_total, earlier_files }: SinceSave) => {
  const counted = ({ path, added, removed }: (typeof files)[number]) =>
    `${path}${added === null ? "" : ` +${added} -${removed}`}`
  const more = (total: number, shown: ReadonlyArray<unknown>) =>
    total > shown.length ? `, and ${total - shown.length} more` : ""
  return [
    ...commits.map(({ id, subject }, at) =>
      bullet(`Commit ${id} ${clip(subject)}${at === commits.length - 1 ? more(commit_total, commits) : ""}`)
    ),
    ...(files.length > 0 ? [bullet(`Changed: ${files.map(counted).join(", ")}${more(file_total, files)}`)] : []),
    ...(earlier_files.length > 0 ? [bullet(`Changed before that save: ${earlier_files.join(", ")}`)] : [])
  ]
}

/** `context` is the text above it, whose notes are not repeated. */
export const sinceSaveLines = (since: SinceSave | null, context = ""): ReadonlyArray<string> => {
  if (!since) return []
  const { saved_ms_ago, changes, folder, failed_check: failed } = since
  const body = [
    ...changeLinesOf(since),
    ...(changes === "unknown" ? ["- The changes are unknown: Git did not say in time."] : []),
    ...(failed
      ? [
          bullet(
            `The last check ${failed.outcome}: ${clip(failed.command)}${failed.output_tail && `\n${failed.output_tail}`}`
          )
        ]
      : []),
    ...(since.checks_outdated ? ["- Files have changed since the last check ran. Verify again."] : []),
    ...since.notes
      .filter((note) => !context.includes(bullet(note)))
      .map((note) => bullet(`A note on those files, not a rule: ${note}`)),
    ...(saved_ms_ago !== null && hasChanges(since)
      ? ["The saved next action is older than these changes. Check what is done already, then save."]
      : [])
  ]
  if (saved_ms_ago === null && body.length === 0) return []
  const when =
    saved_ms_ago === null ? "Since the work began, with nothing saved" : `Since the last save, ${ago(saved_ms_ago)} ago`
  const nothing = changes === "known" ? ["Nothing has changed."] : []
  return [
    "",
    `## ${when} (observed just now${folder ? ` in ${clip(folder, 200)}` : ""}; not part of the context)`,
    ...(body.length > 0 ? body : nothing)
  ]
}
