import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { RunFailed } from "../../../services/domain/errors.ts"
import { outcomeWords } from "../../../services/domain/executions.ts"
import { Supervisor } from "../../../services/Supervisor.ts"
import { actingSession, type CallerInput, identify } from "../caller.ts"
import { commit } from "../commit.ts"
import { callerFields, commandField, flag, required, upTo } from "../fields.ts"
import { defineOperation } from "../operation.ts"
import { refuseIfDisplaced } from "../sessions.ts"
import { lines } from "../text.ts"
import { earlierUse, findExecution, type Intent, register, superviseHere } from "./lifecycle.ts"
import { observe, Observed, renderObserved } from "./observed.ts"

const common = {
  key: required(upTo(256), "Names this run in the whole project; a repeat returns it and runs nothing"),
  purpose: required(upTo(4096), "What it is for"),
  ...callerFields
}

/** A repeat is only a question, so it needs no live session and no way to run anything. */
const registerOnce = <E>(intent: Intent, caller: CallerInput, precondition: Effect.Effect<void, E>) =>
  commit({ name: "execution", input: {} }, () =>
    Effect.gen(function* () {
      const { latest } = yield* identify(caller)
      const earlier = latest && (yield* earlierUse(intent, latest))
      if (earlier) return { execution: earlier, repeated: true }
      const session = yield* actingSession(caller)
      yield* refuseIfDisplaced(session)
      yield* precondition
      return { execution: yield* register(intent, session), repeated: false }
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

const Dispatched = Schema.Struct({ ...Observed.fields, repeated: Schema.Boolean })

const render = (output: typeof Dispatched.Type) =>
  lines(output.repeated && "That key is known, so nothing was started.", renderObserved(output))

export const executionRun = defineOperation({
  name: "execution run",
  description: "Run a command that outlives you, at most once per key",
  cli: {
    positionals: ["command"],
    example: 'awr execution run --key build-1 --purpose "Build the site" -- npm run build'
  },
  input: Schema.Struct({ command: commandField, wait: flag("Run it in the foreground instead"), ...common }),
  output: Dispatched,
  handler: Effect.fnUntraced(function* (input) {
    const supervisor = yield* Supervisor
    const { key, purpose, command, wait } = input
    const intent = { key, purpose, command, executor: "managed_local", reference: null, verifies: null } as const
    const { execution, repeated } = yield* registerOnce(intent, input, wait ? Effect.void : supervisor.canDetach)
    if (!repeated && wait) yield* superviseHere(execution)
    if (!repeated && !wait) yield* Effect.zipRight(supervisor.detach(execution), untilStarted(execution.id))
    return { ...(yield* observe(execution.id)), repeated }
  }),
  render,
  failure: ({ observation, execution }, { wait }) =>
    wait && observation.status === "failed"
      ? new RunFailed({
          message: `${execution.key} ${outcomeWords(observation)}.`,
          hint: `Its output is in ${execution.stdout_path} and stderr.log.`
        })
      : undefined
})

export const executionRegister = defineOperation({
  name: "execution register",
  description: "Note a run that happens elsewhere; its result stays unknown to AWR",
  cli: { example: 'awr execution register --key ci-42 --purpose "CI build" --reference ci://build/42' },
  input: Schema.Struct({ reference: required(upTo(4096), "Where it can be looked up"), ...common }),
  output: Dispatched,
  handler: Effect.fnUntraced(function* (input) {
    const { key, purpose, reference } = input
    const intent = { key, purpose, reference, executor: "external", command: [], verifies: null } as const
    const { execution, repeated } = yield* registerOnce(intent, input, Effect.void)
    return { ...(yield* observe(execution.id)), repeated }
  }),
  render
})
