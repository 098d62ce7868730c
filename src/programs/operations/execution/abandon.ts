// The way on when no result will come. It records who gave up and why, and never an outcome.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidTransition } from "../../../services/domain/errors.ts"
import { isAwaited, outcomeWords } from "../../../services/domain/executions.ts"
import { shellWord } from "../../../services/domain/wording.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { identify } from "../caller.ts"
import { commit } from "../commit.ts"
import { callerFields, required, upTo, Words } from "../fields.ts"
import { defineOperation } from "../operation.ts"
import { lines } from "../text.ts"
import { findExecution, record } from "./lifecycle.ts"
import { observe, Observed, renderObserved } from "./observed.ts"

export const executionAbandon = defineOperation({
  name: "execution abandon",
  description: "Stop waiting for an execution's result; its outcome stays unknown",
  cli: {
    positionals: ["id"],
    example: 'awr execution abandon build-1 --reason "The machine restarted; no site was built"'
  },
  input: Schema.Struct({
    id: required(Words, "Its key or ID"),
    reason: required(upTo(4096), "Why no result will come, and what you found of its effects"),
    ...callerFields
  }),
  output: Observed,
  handler: Effect.fnUntraced(function* (input) {
    yield* (yield* SourceIndex).project
    // A probe may take seconds, so it is made before any lock is held.
    const { execution: seen, observation } = yield* observe(input.id)
    const refusal = (state: string) =>
      new InvalidTransition({
        message: `${seen.key} ${state}, so it was not abandoned.`,
        hint: `See how it stands: awr execution inspect ${shellWord(seen.key)}`
      })
    if (observation.status === "running") return yield* refusal("is still running")
    if (observation.status !== "unknown") return yield* refusal(`has ${outcomeWords(observation)}`)

    yield* commit({ name: "execution abandon", input, despiteFaults: true }, () =>
      Effect.gen(function* () {
        const execution = yield* findExecution(seen.id)
        if (execution.status !== seen.status) return yield* refusal("has just been heard from")
        if (!isAwaited(execution)) return {}
        const { agent_id: by } = yield* identify(input)
        yield* record({ ...execution, abandoned: { by, reason: input.reason, at: yield* (yield* Journal).now } })
        return {}
      })
    )
    return yield* observe(seen.id)
  }),
  render: (output) =>
    lines("Nothing waits for its result now. No process was stopped, and its key stays spent.", renderObserved(output))
})
