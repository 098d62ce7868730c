import * as Schema from "effect/Schema"
import { RunFailed } from "../../../services/domain/errors.ts"
import { callerFields, commandField, flag, required, upTo, Words } from "../../../services/domain/fields.ts"
import { outcomeWords } from "../../../services/domain/journal/executions.ts"
import { lines } from "../../../services/domain/text/layout.ts"
import { abandonExecution, noteExternalExecution, runExecution } from "../../core/executions/dispatch.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { ObservedExecution, renderObserved } from "../../views/executions.ts"

const common = {
  key: required(upTo(256), "Names this run in the whole project; a repeat returns it and runs nothing"),
  purpose: required(upTo(4096), "What it is for"),
  ...callerFields
}

const Dispatched = Schema.Struct({ ...ObservedExecution.fields, repeated: Schema.Boolean })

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
  handler: runExecution,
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
  handler: noteExternalExecution,
  render
})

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
  output: ObservedExecution,
  handler: abandonExecution,
  render: (output) =>
    lines("Nothing waits for its result now. No process was stopped, and its key stays spent.", renderObserved(output))
})
