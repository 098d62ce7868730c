import * as Schema from "effect/Schema"
import { writtenFields } from "../../services/domain/fields.ts"
import { commandLine, Observation, outcomeWords } from "../../services/domain/journal/executions.ts"
import { details, lines, next } from "../../services/domain/text/layout.ts"
import { clip, shellWord } from "../../services/domain/text/wording.ts"
import { ExecutionView, observedAs } from "../core/executions/observe.ts"

export const executionLines = (execution: ExecutionView, observation?: Observation) => [
  `${execution.key}: ${observation ? observedAs(observation) : `recorded as ${outcomeWords(execution)}`}`,
  ...details({
    Purpose: execution.purpose,
    Command: clip(commandLine(execution.command), 200),
    Reference: execution.reference,
    ID: execution.id,
    Machine: execution.machine,
    Abandoned: execution.abandoned && `by ${execution.abandoned.by}: ${execution.abandoned.reason}`,
    Logs: execution.logs_gone
      ? "gone; they were pruned, or deleted as by git clean -x"
      : execution.processes &&
        `${execution.stdout_path} and stderr.log${(observation ?? execution).logs_truncated ? " (capped)" : ""}`
  })
]

export const ObservedExecution = Schema.Struct({ ...writtenFields, execution: ExecutionView, observation: Observation })

const nextStep = ({
  execution: { key, executor, abandoned },
  observation: { status }
}: typeof ObservedExecution.Type) => {
  if (status === "running") return `awr execution inspect ${shellWord(key)}`
  return status === "unknown" && executor === "managed_local" && !abandoned
    ? `check what it did; if no result can come any more, awr execution abandon ${shellWord(key)} --reason "…"`
    : "awr start"
}

export const renderObserved = (output: typeof ObservedExecution.Type) =>
  lines(executionLines(output.execution, output.observation), next(nextStep(output)))
