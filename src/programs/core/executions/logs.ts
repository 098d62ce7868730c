// What this checkout's logs take, and which of them nothing needs any more.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { posix } from "node:path"
import { WorkKey } from "../../../services/domain/ids.ts"
import { Attempt, isAttemptOpen } from "../../../services/domain/journal/attempts.ts"
import { Execution, isSettled } from "../../../services/domain/journal/executions.ts"
import { millisecondsOf } from "../../../services/domain/proof/settings.ts"
import { byteSize, plural } from "../../../services/domain/text/wording.ts"
import { Files } from "../../../services/Files.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { queryResult, takeSnapshot, unreadableSource } from "../project/snapshot.ts"

const folder = ".awr/executions"
export const usualLogAge = "7d"

export const LogUsage = Schema.Struct({
  bytes: Schema.Number,
  /** Of the runs and attempts whose logs can be pruned. */
  old_count: Schema.Number,
  old_bytes: Schema.Number
})

interface Logs {
  /** From the project's root. */
  readonly paths: ReadonlyArray<string>
  /** What a reference to these logs would hold. */
  readonly name: string
  readonly work: WorkKey | null
  /** Null until it has ended. */
  readonly ended_at: number | null
  /** The sources that it passed on, for a check. */
  readonly passed_on?: string | undefined
}

const logsOfRun = (run: Execution): Logs => ({
  paths: ["stdout.log", "stderr.log"].map((name) => `${folder}/${run.id}/${name}`),
  name: run.id,
  work: run.work,
  ended_at: isSettled(run) ? (run.finished_at ?? run.created_at) : (run.abandoned?.at ?? null),
  passed_on: run.status === "succeeded" ? run.verifies?.source_sha : undefined
})

/** The journal's path is absolute, and may be another machine's. Only what lies in this project's own folder counts. */
const logsOfAttempt = (attempt: Attempt): ReadonlyArray<Logs> => {
  const [path] = /\.awr\/executions\/attempts\/.+$/.exec(posix.normalize(attempt.log.replaceAll("\\", "/"))) ?? []
  const ended_at = isAttemptOpen(attempt) ? null : attempt.ended_at
  return path ? [{ paths: [path], name: path, work: attempt.work, ended_at }] : []
}

const logsHere = Effect.gen(function* () {
  const [files, journal] = [yield* Files, yield* Journal]
  const entries = yield* Effect.catchTag(files.list(folder), "NotFound", () => Effect.succeed([]))
  const ids = entries.flatMap(({ name, kind }) => (kind === "directory" ? name : []))
  const logs = [
    ...(yield* journal.list("execution", { ids })).map(logsOfRun),
    ...(ids.includes("attempts") ? yield* journal.list("attempt") : []).flatMap(logsOfAttempt)
  ]
  const sized = yield* Effect.forEach(logs, (it) => Effect.map(files.sizes(it.paths), (sizes) => ({ ...it, sizes })))
  return sized.flatMap(({ sizes, ...it }) =>
    sizes.every((size) => size === undefined)
      ? []
      : { ...it, bytes: sizes.reduce<number>((sum, size) => sum + (size ?? 0), 0) }
  )
})

/** Open work may still be judged by its logs. Of closed work, evidence needs the runs that it rests on or names. */
const unneeded = Effect.fnUntraced(function* <A extends Logs>(logs: ReadonlyArray<A>) {
  if (logs.length === 0) return logs
  const journal = yield* Journal
  const items = yield* (yield* SourceIndex).work({})
  const open = new Set<string | null>([
    ...items.flatMap((it) => (it.queue !== "closed" || it.completion === "in_review" ? it.external_key : [])),
    ...(yield* journal.list("claim", { open: true })).map(({ work }) => work)
  ])
  const evidence = yield* journal.list("evidence")
  const proven = new Set(evidence.map(({ work, source_sha }) => `${work} ${source_sha}`))
  const cited = [
    ...evidence.flatMap(({ locator, summary, report }) => [locator, summary, report]),
    ...items.flatMap((it) => it.evidence.map(({ locator }) => locator))
  ].join("\n")
  return logs.filter(
    ({ work, name, passed_on }) => !open.has(work) && !proven.has(`${work} ${passed_on}`) && !cited.includes(name)
  )
})

/** Call it after a snapshot whose sources could all be read. */
export const surveyLogs = Effect.fnUntraced(function* (age: string = usualLogAge) {
  const before = (yield* (yield* Journal).now) - (millisecondsOf(age) ?? Infinity)
  const all = yield* logsHere
  const old = yield* unneeded(all.filter(({ ended_at }) => ended_at !== null && ended_at <= before))
  const bytesOf = (logs: typeof old) => logs.reduce((sum, { bytes }) => sum + bytes, 0)
  const usage: typeof LogUsage.Type = { bytes: bytesOf(all), old_count: old.length, old_bytes: bytesOf(old) }
  return { usage, paths: old.flatMap(({ paths }) => paths) }
})

/** The journal's record of each run stays, and so does its receipt. */
export const pruneLogs = Effect.fnUntraced(function* (input: {
  readonly older_than?: string
  readonly dry_run?: boolean
}) {
  const snapshot = queryResult(yield* takeSnapshot())
  // Work in a ledger that cannot be read would pass for work that is gone.
  yield* unreadableSource(snapshot) ?? Effect.void
  const { usage, paths } = yield* surveyLogs(input.older_than)
  if (!input.dry_run) yield* Effect.forEach(paths, (yield* Files).remove)
  const logs = `the logs of ${plural(usage.old_count, "run")}, ${byteSize(usage.old_bytes)}`
  const repaired = `${input.dry_run ? "Would delete" : "Deleted"} ${logs}. The ${byteSize(usage.bytes - usage.old_bytes)} left are recent, or needed by open work or evidence.`
  return { ok: true, project_revision: snapshot.project_revision, action: "prune-logs", repaired, paths }
})
