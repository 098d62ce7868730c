import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { commandLine, Execution, filesOf, type Observation, outcomeWords } from "../../../services/domain/executions.ts"
import { clip } from "../../../services/domain/wording.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { details, section, table } from "../text.ts"

export const ExecutionView = Schema.Struct({
  ...Execution.omit("nonce").fields,
  stdout_path: Schema.String,
  stderr_path: Schema.String,
  receipt_path: Schema.String
})
export type ExecutionView = typeof ExecutionView.Type

export const viewOf = (execution: Execution) =>
  Effect.map(Workspace, (workspace): ExecutionView => {
    const { nonce, folder, ...view } = { ...execution, ...filesOf(execution, workspace) }
    return view
  })

export const observedAs = (observation: Observation) =>
  outcomeWords(observation) + (observation.reason ? `: ${observation.reason}` : "")

export const executionLines = (execution: ExecutionView, observation?: Observation) => [
  `${execution.key}: ${observation ? observedAs(observation) : `recorded as ${outcomeWords(execution)}`}`,
  ...details({
    Purpose: execution.purpose,
    Command: clip(commandLine(execution.command), 200),
    Reference: execution.reference,
    ID: execution.id,
    Machine: execution.machine,
    Abandoned: execution.abandoned && `by ${execution.abandoned.by}: ${execution.abandoned.reason}`,
    Logs:
      execution.processes &&
      `${execution.stdout_path} and stderr.log${(observation ?? execution).logs_truncated ? " (capped)" : ""}`
  })
]

export const observationTable = (observations: ReadonlyArray<Observation>) =>
  table(observations.map((it) => [it.key, observedAs(it)]))

/** These depend on the moment, so they stand apart from a context and its hash. */
export const observationLines = (observations: ReadonlyArray<Observation>) =>
  section("Observed just now (not part of the context above)", observationTable(observations))
