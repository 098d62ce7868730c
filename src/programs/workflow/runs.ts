// Dispatches a command once, and collects what became of it.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import { isAbsolute, posix } from "node:path"
import { Files } from "../../services/Files.ts"
import { sourceSha } from "../../services/domain/completion/source-binding.ts"
import { InvalidInput, MutationConflict, NotFound } from "../../services/domain/errors.ts"
import { hashOf } from "../../services/domain/hash.ts"
import { hashFiles } from "../core/completion/hashing.ts"
import type * as Input from "./inputs.ts"
import { callProgram, hasCode, requireCapabilities } from "./program.ts"
import { Observed } from "./replies.ts"
import { request } from "./requests.ts"
import type { SavedRun, Store } from "./state.ts"
import { acknowledgedHash, activeSession, handleWriteFailure } from "./writes.ts"

const refusePath = (path: string, problem: string, hint: string) =>
  new InvalidInput({ message: `${path} ${problem}. Nothing was run.`, hint })

/** One spelling per file, in one order, so that equal lists give equal hashes. */
const canonicalPaths = (paths: ReadonlyArray<string>) => {
  const bad = paths.find((path) => isAbsolute(path) || /[\\\0]|\/$/.test(path) || path.split("/").includes(".."))
  return bad === undefined
    ? Effect.succeed([...new Set(paths.map((path) => posix.normalize(path)))].sort())
    : refusePath(bad, "is not a file's path within the project", "Start at its root, with / and without ..")
}

/** A file that is already there could pass for the run's result. */
const requireNewPath = Effect.fnUntraced(function* (path: string) {
  const files = yield* Files
  const parts = path.split("/")
  for (const [depth, part] of parts.entries()) {
    const entry = (yield* files.list(parts.slice(0, depth).join("/") || ".")).find(({ name }) => name === part)
    if (!entry) break
    if (depth < parts.length - 1 && entry.kind === "directory") continue
    const problem = depth < parts.length - 1 ? "leads through a symlink or a file" : "exists already"
    return yield* refusePath(path, problem, "Have the command write its result to a new path.")
  }
  // A file system that ignores case finds what the listing did not.
  if (Option.isSome(yield* files.stat(path))) return yield* refusePath(path, "exists already", "Choose a new path.")
})

/** The hashes as the state file keeps them, and the paths that have none. */
const bindFiles = (paths: ReadonlyArray<string>) =>
  Effect.map(hashFiles(paths, "treatAsMissing"), (hashes) => ({
    hashes: Object.fromEntries(hashes),
    missing: paths.filter((path) => !hashes.has(path))
  }))

/** One sentence for each file that is no longer as it was bound. */
export const describeChanges = (bound: SavedRun["sources"]) =>
  Effect.map(hashFiles(Object.keys(bound), "treatAsMissing"), (now) =>
    Object.keys(bound)
      .filter((path) => now.get(path) !== bound[path])
      .map((path) => `${path} ${now.has(path) ? "has changed" : "is gone, or no regular file"}.`)
  )

const describe = ({ key, sources }: SavedRun, { execution, observation }: Observed) => ({
  key,
  source_sha: sourceSha({ sources: new Map(Object.entries(sources)) }),
  status: observation.status,
  execution,
  observation
})

export const findRun = ({ name, state }: Store, key: string) =>
  Effect.mapError(
    Effect.fromNullable(state.runs.find((run) => run.key === key)),
    () =>
      new NotFound({
        message: `The workflow ${name} has no run ${key}.`,
        hint: "Only a run that it dispatched is bound to its sources. Start one: awr workflow run"
      })
  )

const hasEnded = ({ observation }: Observed) => observation.status === "succeeded" || observation.status === "failed"

/** The receipt lands just before the supervisor's last event, which would outdate the revision seen here. */
const lastEventIsDue = (seen: Observed) => hasEnded(seen) && seen.execution.status !== seen.observation.status

const untilRecorded = Schedule.recurWhile(lastEventIsDue).pipe(
  Schedule.zipLeft(Schedule.recurs(5)),
  Schedule.addDelay(() => "100 millis")
)

export const inspectRun = Effect.fnUntraced(function* (store: Store, run: SavedRun) {
  const seen = yield* callProgram(Observed, request("execution inspect", { id: run.execution_key })).pipe(
    Effect.repeat(untilRecorded),
    Effect.mapError((error) =>
      hasCode("NotFound")(error)
        ? new NotFound({ message: `The run ${run.key} never reached the program.`, hint: "Run it under a new key." })
        : error
    )
  )
  if (seen.execution.session_id !== store.state.session_id || hashOf(seen.execution.command) !== hashOf(run.command)) {
    return yield* new MutationConflict({
      message: `The execution ${run.execution_key} is not the one that this workflow saved.`,
      hint: "Run the command under a new key."
    })
  }
  yield* store.save({ revision: seen.project_revision })
  return seen
})

export const dispatchRun = Effect.fnUntraced(function* (store: Store, input: typeof Input.Run.Type) {
  const { key, purpose, command, wait } = input
  const { runs, id } = store.state
  const source_paths = yield* canonicalPaths(input.source_paths)
  const artifact_paths = yield* canonicalPaths(input.artifact_paths ?? [])

  const earlier = runs.find((run) => run.key === key)
  if (earlier) {
    const intent = [earlier.purpose, earlier.command, Object.keys(earlier.sources).sort(), earlier.artifact_paths]
    if (hashOf(intent) === hashOf([purpose, command, source_paths, artifact_paths])) {
      return describe(earlier, yield* inspectRun(store, earlier))
    }
    return yield* new MutationConflict({
      message: `The key ${key} already names another command, purpose or list of files. Nothing was run.`,
      hint: "Give the new run a new key."
    })
  }

  const session = yield* activeSession(store)
  const context_hash = yield* acknowledgedHash(store)
  yield* requireCapabilities("execution.managed")
  const { hashes: sources, missing } = yield* bindFiles(source_paths)
  if (missing[0] !== undefined) {
    return yield* refusePath(
      missing[0],
      "is not a regular file",
      "List each source file itself: no folders or symlinks."
    )
  }
  for (const path of artifact_paths) {
    yield* requireNewPath(path)
    const other = runs.find((run) => run.artifact_paths.includes(path))
    if (!other) continue
    const problem = `is an artifact of the run ${other.key}, which may yet write it`
    return yield* refusePath(path, problem, "Give each run paths of its own.")
  }

  const execution_key = `${id}/${key}`
  const saved = { key, execution_key, purpose, command, sources, artifact_paths, context_hash, collection: null }
  yield* store.save({ runs: [...runs, saved], pending: { step: "dispatch", key } })
  const dispatch = request("execution run", { session, key: execution_key, purpose, wait, command })
  const seen = yield* Effect.catchAll(
    callProgram(Observed, dispatch, "RunFailed"),
    handleWriteFailure(store, "dispatch", { runs })
  )
  yield* store.save({ pending: null, revision: seen.project_revision })
  return describe(saved, seen)
})

const outcomeProblems = ({ observation: { status, exit_code, reason, logs_truncated } }: Observed) => {
  if (status === "running") return ["It is still running."]
  if (status === "unknown") return [`Its result is unknown${reason ? `: ${reason}` : "."}`]
  if (status === "failed" || exit_code !== 0) return [`It failed${exit_code ? ` with exit code ${exit_code}` : ""}.`]
  return logs_truncated ? ["Its logs were capped, so they are incomplete."] : []
}

/** What is no longer as it was when the run was dispatched or collected. */
export const changesSinceRun = ({ sources, collection }: SavedRun) =>
  describeChanges({ ...sources, ...collection?.artifacts, ...collection?.records })

/** The first eligible collection is the only one: later calls compare with it, and never renew it. */
const bindOnce = Effect.fnUntraced(function* (store: Store, run: SavedRun, { execution, observation }: Observed) {
  const changed = yield* changesSinceRun(run)
  if (run.collection) return changed
  const artifacts = yield* bindFiles(run.artifact_paths)
  const records = yield* bindFiles([execution.stdout_path, execution.stderr_path, execution.receipt_path])
  const missing = [...artifacts.missing, ...records.missing].map((path) => `${path} is missing, or no regular file.`)
  const { started_at, finished_at } = observation
  if (finished_at === null) return ["Its receipt does not say when it ended."]
  if (changed.length + missing.length > 0) return [...changed, ...missing]
  const collection = { artifacts: artifacts.hashes, records: records.hashes, started_at, finished_at }
  yield* store.save({ runs: store.state.runs.map((it) => (it.key === run.key ? { ...it, collection } : it)) })
  return []
})

export const collectRun = Effect.fnUntraced(function* (store: Store, { key }: typeof Input.Collect.Type) {
  const run = yield* findRun(store, key)
  const seen = yield* inspectRun(store, run)
  const failed = outcomeProblems(seen)
  const problems: ReadonlyArray<string> = failed.length > 0 ? failed : yield* bindOnce(store, run, seen)
  return { ...describe(run, seen), eligible: problems.length === 0, problems }
})
