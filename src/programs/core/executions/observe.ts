import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Files } from "../../../services/Files.ts"
import { Journal } from "../../../services/Journal.ts"
import { Supervisor } from "../../../services/Supervisor.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { Execution, filesOf, outcomeWords, type Observation } from "../../../services/domain/journal/executions.ts"
import { KiB, limits } from "../../../services/domain/limits.ts"
import { section, table } from "../../../services/domain/text/layout.ts"
import { type Extent, screenedEndOf } from "../../../services/domain/text/output.ts"
import { exists } from "../project/files.ts"
import { findExecution } from "./lifecycle.ts"

export const ExecutionView = Schema.Struct({
  ...Execution.omit("nonce").fields,
  stdout_path: Schema.String,
  stderr_path: Schema.String,
  receipt_path: Schema.String,
  /** Present once its logs have been deleted here, as by git clean -x. */
  logs_gone: Schema.optional(Schema.Literal(true))
})

export type ExecutionView = typeof ExecutionView.Type

export const executionView = Effect.fnUntraced(function* (execution: Execution) {
  const workspace = yield* Workspace
  const { nonce, folder, ...fields } = { ...execution, ...filesOf(execution, workspace) }
  const ranHere = execution.processes && (execution.machine ?? workspace.machine) === workspace.machine
  const isGone = ranHere && !(yield* Effect.orElseSucceed(exists(fields.stdout_path), () => true))
  const view: ExecutionView = isGone ? { ...fields, logs_gone: true } : fields
  return view
})

export const observedAs = (observation: Observation) =>
  outcomeWords(observation) + (observation.reason ? `: ${observation.reason}` : "")

export const observationTable = (observations: ReadonlyArray<Observation>) =>
  table(observations.map((it) => [it.key, observedAs(it)]))

/** These depend on the moment, so they stand apart from a context and its hash. */
export const observationLines = (observations: ReadonlyArray<Observation>) =>
  section("Observed just now (not part of the context above)", observationTable(observations))

export const observeExecution = Effect.fnUntraced(function* (name: string) {
  const execution = yield* findExecution(name)
  const observation = yield* Effect.orDie(Effect.head((yield* Supervisor).inspect([execution])))
  return {
    ok: true,
    project_revision: yield* (yield* Journal).revision,
    execution: yield* executionView(execution),
    observation
  }
})

/** The end of some logs on this machine, screened for secrets. One that is gone adds nothing. */
export const endOfLogs = Effect.fnUntraced(function* (paths: ReadonlyArray<string>, most: Extent) {
  const files = yield* Files
  const ends = yield* Effect.forEach(paths, (path) =>
    Effect.orElseSucceed(
      Effect.map(files.read(path, 2 * limits.logBytes), (bytes) =>
        Buffer.from(bytes.subarray(-16 * KiB))
          .toString()
          .trimEnd()
      ),
      () => ""
    )
  )
  const logs = ends.filter(Boolean)
  const share = { lines: Math.ceil(most.lines / logs.length), characters: Math.ceil(most.characters / logs.length) }
  return logs.map((log) => screenedEndOf(log, { ...most, ...share })).join("\n")
})

/** The end of a run's two logs. Empty where they are gone, or on another machine. */
export const outputTail = Effect.fnUntraced(function* (execution: Execution, most: Extent) {
  const workspace = yield* Workspace
  if ((execution.machine ?? workspace.machine) !== workspace.machine) return ""
  const { stdout_path, stderr_path } = filesOf(execution, workspace)
  return yield* endOfLogs([stdout_path, stderr_path], most)
})
