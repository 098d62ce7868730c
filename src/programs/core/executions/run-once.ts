// Runs one of the project's shell lines for its verdict alone. Nothing is journalled.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Supervisor } from "../../../services/Supervisor.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { outcomeWords } from "../../../services/domain/journal/executions.ts"
import { millisecondsOf, throughShell } from "../../../services/domain/proof/settings.ts"
import { endOf } from "../../../services/domain/text/output.ts"

export const CheckRun = Schema.Struct({
  command: Schema.String,
  passed: Schema.Boolean,
  outcome: Schema.String,
  /** Empty for a pass. */
  output_tail: Schema.String
})
export type CheckRun = typeof CheckRun.Type

export const runOnce = Effect.fnUntraced(function* (command: string, cwd: string, timeout: string | undefined) {
  yield* (yield* Workspace).progress(`Running ${command}…`)
  const ran = yield* (yield* Supervisor).execute({
    argv: throughShell(command),
    cwd,
    env: { PWD: cwd },
    timeoutMs: millisecondsOf(timeout)
  })
  const passed = ran.exit_code === 0
  return {
    command,
    passed,
    outcome: outcomeWords({ ...ran, status: passed ? "succeeded" : "failed" }),
    output_tail: passed ? "" : endOf(ran.tail, { lines: 40, characters: 3000 })
  } satisfies CheckRun
})
