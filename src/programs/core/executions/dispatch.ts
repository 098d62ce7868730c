import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Supervisor } from "../../../services/Supervisor.ts"
import { InvalidTransition } from "../../../services/domain/errors.ts"
import { isAwaited, outcomeWords } from "../../../services/domain/journal/executions.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { actingSession, type CallerInput, identify } from "../sessions/caller.ts"
import { refuseIfDisplaced } from "../sessions/lifecycle.ts"
import { commit } from "../writes/commit.ts"
import {
  earlierUse,
  type ExecutionIntent,
  findExecution,
  recordExecution,
  registerExecution,
  superviseHere
} from "./lifecycle.ts"
import { observeExecution } from "./observe.ts"

/** A repeat is only a question, so it needs no live session and no way to run anything. */
const registerOnce = <E>(intent: ExecutionIntent, caller: CallerInput, precondition: Effect.Effect<void, E>) =>
  commit({ name: "execution", input: {} }, () =>
    Effect.gen(function* () {
      const { latest } = yield* identify(caller)
      const earlier = latest && (yield* earlierUse(intent, latest))
      if (earlier) return { execution: earlier, repeated: true }
      const session = yield* actingSession(caller)
      yield* refuseIfDisplaced(session)
      yield* precondition
      return { execution: yield* registerExecution(intent, session), repeated: false }
    })
  )

/** The supervisor reports in by the journal. If it is slow, the answer is `unknown` rather than a guess. */
const untilStarted = (id: string) =>
  findExecution(id).pipe(
    Effect.repeat({
      schedule: Schedule.spaced("20 millis"),
      while: ({ status }) => status === "registered" || status === "starting"
    }),
    Effect.timeoutOption("10 seconds")
  )

type Keyed = CallerInput & { readonly key: string; readonly purpose: string }

export const runExecution = Effect.fnUntraced(function* (
  input: Keyed & { readonly command: ReadonlyArray<string>; readonly wait?: boolean }
) {
  const supervisor = yield* Supervisor
  const { key, purpose, command, wait } = input
  const intent = { key, purpose, command, executor: "managed_local", reference: null, verifies: null } as const
  const { execution, repeated } = yield* registerOnce(intent, input, wait ? Effect.void : supervisor.canDetach)
  if (!repeated && wait) yield* superviseHere(execution)
  if (!repeated && !wait) yield* Effect.zipRight(supervisor.detach(execution), untilStarted(execution.id))
  return { ...(yield* observeExecution(execution.id)), repeated }
})

export const noteExternalExecution = Effect.fnUntraced(function* (input: Keyed & { readonly reference: string }) {
  const { key, purpose, reference } = input
  const intent = { key, purpose, reference, executor: "external", command: [], verifies: null } as const
  const { execution, repeated } = yield* registerOnce(intent, input, Effect.void)
  return { ...(yield* observeExecution(execution.id)), repeated }
})

/** For when no result will come. It records who gave up and why, and never an outcome. */
export const abandonExecution = Effect.fnUntraced(function* (
  input: CallerInput & { readonly id: string; readonly reason: string }
) {
  yield* (yield* SourceIndex).project
  // A probe may take seconds, so it is made before any lock is held.
  const { execution: seen, observation } = yield* observeExecution(input.id)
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
      yield* recordExecution({ ...execution, abandoned: { by, reason: input.reason, at: yield* (yield* Journal).now } })
      return {}
    })
  )
  return yield* observeExecution(seen.id)
})
