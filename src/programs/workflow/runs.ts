// Dispatches a command once, and collects what became of it.
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { InvalidInput, MutationConflict, NotFound } from "../../services/domain/errors.ts"
import { hashOf } from "../../services/domain/hash.ts"
import { Texts } from "../../services/domain/sources/facts.ts"
import { bindSources, canonicalPaths, demandNew, drift, hashFiles } from "./binding.ts"
import type * as Input from "./inputs.ts"
import { ask, codeOf, flags, negotiate } from "./program.ts"
import { Observed, Status } from "./replies.ts"
import type { SavedRun, Store } from "./state.ts"
import { acknowledgedHash, acting, whenItFails } from "./writes.ts"

const { execution, observation } = Observed.fields
export const Dispatched = Schema.Struct({
  ...{ key: Schema.String, source_sha: Schema.String, status: Status },
  ...{ execution, observation }
})
export const Collected = Schema.Struct({ ...Dispatched.fields, eligible: Schema.Boolean, problems: Texts })

const describe = ({ key, sources }: SavedRun, { execution, observation }: Observed) => ({
  ...{ key, source_sha: hashOf(sources), status: observation.status },
  ...{ execution, observation }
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

export const inspect = Effect.fnUntraced(function* (store: Store, run: SavedRun) {
  const seen = yield* ask(Observed, { args: ["execution", "inspect", run.execution_key] }).pipe(
    Effect.repeat(untilRecorded),
    Effect.mapError((error) =>
      codeOf(error) === "NotFound"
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

export const run = Effect.fnUntraced(function* (store: Store, input: typeof Input.Run.Type) {
  const { key, purpose, command, wait } = input
  const { runs, id } = store.state
  const source_paths = yield* canonicalPaths(input.source_paths)
  const artifact_paths = yield* canonicalPaths(input.artifact_paths ?? [])

  const earlier = runs.find((run) => run.key === key)
  if (earlier) {
    const intent = [earlier.purpose, earlier.command, Object.keys(earlier.sources).sort(), earlier.artifact_paths]
    if (hashOf(intent) === hashOf([purpose, command, source_paths, artifact_paths])) {
      return describe(earlier, yield* inspect(store, earlier))
    }
    return yield* new MutationConflict({
      message: `The key ${key} already names another command, purpose or list of files. Nothing was run.`,
      hint: "Give the new run a new key."
    })
  }

  const session = yield* acting(store)
  const context_hash = yield* acknowledgedHash(store)
  yield* negotiate("execution.managed")
  const sources = yield* bindSources(source_paths)
  for (const path of artifact_paths) {
    yield* demandNew(path)
    const rival = runs.find((run) => run.artifact_paths.includes(path))
    if (!rival) continue
    const message = `${path} is an artifact of the run ${rival.key}, which may yet write it. Nothing was run.`
    return yield* new InvalidInput({ message, hint: "Give each run paths of its own." })
  }

  const execution_key = `${id}/${key}`
  const saved = { key, execution_key, purpose, command, sources, artifact_paths, context_hash, collection: null }
  yield* store.save({ runs: [...runs, saved], pending: { step: "dispatch", key } })
  const args = ["execution", "run", ...session, ...flags({ key: execution_key, purpose, wait }), "--", ...command]
  const seen = yield* Effect.catchAll(ask(Observed, { args }, "RunFailed"), whenItFails(store, "dispatch", { runs }))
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
export const driftOf = ({ sources, collection }: SavedRun) =>
  drift({ ...sources, ...collection?.artifacts, ...collection?.records })

/** The first eligible collection is the only one: later calls compare with it, and never renew it. */
const bindOnce = Effect.fnUntraced(function* (store: Store, run: SavedRun, { execution, observation }: Observed) {
  const changed = yield* driftOf(run)
  if (run.collection) return changed
  const artifacts = yield* hashFiles(run.artifact_paths)
  const records = yield* hashFiles([execution.stdout_path, execution.stderr_path, execution.receipt_path])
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
  const seen = yield* inspect(store, run)
  const unfit = outcomeProblems(seen)
  const problems: ReadonlyArray<string> = unfit.length > 0 ? unfit : yield* bindOnce(store, run, seen)
  return { ...describe(run, seen), eligible: problems.length === 0, problems }
})
