// An execution as it is recorded, beside what can be seen of it now.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Observation } from "../../../services/domain/executions.ts"
import { shellWord } from "../../../services/domain/wording.ts"
import { Journal } from "../../../services/Journal.ts"
import { Supervisor } from "../../../services/Supervisor.ts"
import { writtenFields } from "../fields.ts"
import { lines, next } from "../text.ts"
import { findExecution } from "./lifecycle.ts"
import { executionLines, ExecutionView, viewOf } from "./view.ts"

export const Observed = Schema.Struct({ ...writtenFields, execution: ExecutionView, observation: Observation })

export const observe = Effect.fnUntraced(function* (name: string) {
  const execution = yield* findExecution(name)
  const observation = yield* Effect.orDie(Effect.head((yield* Supervisor).inspect([execution])))
  return {
    ok: true,
    project_revision: yield* (yield* Journal).revision,
    execution: yield* viewOf(execution),
    observation
  }
})

const wayOn = ({ execution: { key, executor, abandoned }, observation: { status } }: typeof Observed.Type) => {
  if (status === "running") return `awr execution inspect ${shellWord(key)}`
  return status === "unknown" && executor === "managed_local" && !abandoned
    ? `check what it did; if no result can come any more, awr execution abandon ${shellWord(key)} --reason "…"`
    : "awr start"
}

export const renderObserved = (output: typeof Observed.Type) =>
  lines(executionLines(output.execution, output.observation), next(wayOn(output)))
