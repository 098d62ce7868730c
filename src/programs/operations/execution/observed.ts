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

export const renderObserved = ({ execution, observation }: typeof Observed.Type) =>
  lines(
    executionLines(execution, observation),
    next(observation.status === "running" ? `awr execution inspect ${shellWord(execution.key)}` : "awr start")
  )
