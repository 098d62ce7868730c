import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { RunFailed } from "../../../services/domain/errors.ts"
import { between, commandField, flag, optional, text, texts } from "../../../services/domain/fields.ts"
import { Host } from "../../../services/domain/hosts/known.ts"
import { Timeout } from "../../../services/domain/proof/settings.ts"
import { RunOutcome, RunPreview } from "../../run/outcome.ts"
import { defineOperation, runningCommand } from "../../runtime/operation.ts"
import { outcomeText, dryRunText } from "./render.ts"

const Input = Schema.Struct({
  command: optional(commandField, "Your own agent's command, after --. It gets its task on standard input"),
  client: optional(Host, "Run this host, which may only edit its worktree and run AWR and the project's checks"),
  jobs: optional(between(1, 64), "How many agents work at a time (1)"),
  attempts: optional(between(1, 100), "How often a task is tried before it is blocked (2)"),
  timeout: optional(Timeout, "End an agent that takes longer than this (1h)"),
  max: optional(between(1), "Take at most this many tasks"),
  max_tokens: optional(between(1), "Start no more agents once the host has reported this many tokens"),
  tags: texts("Take only work that has this tag"),
  agent: text("Name the agents after this, and take the work that it owns too (default: AWR_AGENT)"),
  into: text("The integration branch, which must not be checked out (awr/run)"),
  notify: text("A shell line to run when a person is needed, and at the end"),
  dry_run: flag("Print the order and the agent's command, and change nothing")
}).pipe(
  Schema.filter(
    ({ client, command }) =>
      (client === undefined) !== (command === undefined) || "Give either --client or a command after --"
  )
)

const run = defineOperation({
  name: "run",
  description: "Work through the list unattended, and land on a branch only what passes",
  cli: { positionals: ["command"], flags: { tags: "tag" }, example: "awr run --client claude --jobs 3" },
  input: Input,
  output: Schema.Union(RunOutcome, RunPreview),
  handler: Effect.fnUntraced(function* (input) {
    const { announce } = yield* runningCommand
    const { runUnattended } = yield* Effect.promise(() => import("../../run/runner.ts"))
    return yield* runUnattended(input, (output) => announce({ output, text: () => outcomeText(output) }))
  }),
  render: (output) => (output.dry_run ? dryRunText(output) : outcomeText(output)),
  failure: (output) => {
    if (output.ok || output.dry_run) return undefined
    if (output.stopped_by === "failures")
      return new RunFailed({
        message: "Three tasks in a row failed at once, so the run stopped. They used up no attempts.",
        hint: "Mend the cause, such as a missing login or a spent quota, and run again."
      })
    return output.stopped_by === "max_tokens"
      ? new RunFailed({ message: "The run stopped at --max-tokens.", hint: "Run again to go on." })
      : new RunFailed({
          message: "Not all that the run took has landed.",
          hint: "Settle what needs you, and run again. To see it: awr report"
        })
  }
})

export const operations = [run]
