// What a run shows while it works, and whom it tells.
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import { Io } from "../../services/domain/errors.ts"
import { Attempt } from "../../services/domain/journal/attempts.ts"
import { outcomeWords } from "../../services/domain/journal/executions.ts"
import { throughShell } from "../../services/domain/proof/settings.ts"
import { shortKey } from "../../services/domain/sources/projection.ts"
import { table } from "../../services/domain/text/layout.ts"
import { endOf } from "../../services/domain/text/output.ts"
import { clip } from "../../services/domain/text/wording.ts"
import { Supervisor } from "../../services/Supervisor.ts"
import { Workspace } from "../../services/Workspace.ts"
import type { Display } from "../runtime/operation.ts"
import type { Job } from "./context.ts"
import { subjectOf } from "./worktrees.ts"

export interface Screen {
  readonly say: (attempt: Attempt, text: string) => void
  /** Opens the attempt's log, and shows its line until the scope closes. */
  readonly openJob: (attempt: Attempt) => Effect.Effect<Job, Io, Scope.Scope | Supervisor>
  /** Runs the user's --notify command, if there is one. */
  readonly notify: (
    event: "question" | "review" | "stuck" | "finished",
    message: string,
    work?: string
  ) => Effect.Effect<void, never, Supervisor | Workspace>
}

const notifyMs = 60_000

const minutesAndSeconds = (ms: number) =>
  `${Math.floor(ms / 60_000)}:${`${Math.floor(ms / 1000) % 60}`.padStart(2, "0")}`

export const openScreen = Effect.fnUntraced(function* (display: Display, notifyCommand: string | undefined) {
  const jobs = new Set<{ readonly attempt: Attempt; readonly since: number; step: string; output: Buffer }>()
  const draw = () =>
    display.live(
      table(
        [...jobs].map(({ attempt, since, step, output }) => [
          clip(subjectOf(attempt), 40),
          minutesAndSeconds(Date.now() - since),
          step,
          endOf(output.toString(), { lines: 1, characters: 200 })
        ])
      )
    )
  yield* Effect.addFinalizer(() => Effect.sync(() => display.live([])))
  yield* Effect.forkScoped(Effect.forever(Effect.delay(Effect.sync(draw), "500 millis")))

  const screen: Screen = {
    say: (attempt, text) => display.line(`${new Date().toTimeString().slice(0, 8)} ${shortKey(attempt.work)} ${text}`),
    openJob: Effect.fnUntraced(function* (attempt) {
      const write = yield* (yield* Supervisor).openLog(attempt.log)
      const row = { attempt, since: Date.now(), step: "preparing", output: Buffer.alloc(0) as Buffer }
      yield* Effect.acquireRelease(
        Effect.sync(() => jobs.add(row)),
        () => Effect.sync(() => jobs.delete(row))
      )
      const job: Job = {
        attempt,
        log: (chunk) => write((row.output = chunk)),
        step: (step) => {
          Object.assign(row, { step, output: Buffer.alloc(0) })
          write(Buffer.from(`[awr: ${step}]\n`))
        }
      }
      return job
    }),
    notify: Effect.fnUntraced(function* (event, message, work) {
      if (notifyCommand === undefined) return
      const ran = yield* (yield* Supervisor).execute({
        argv: throughShell(notifyCommand),
        cwd: (yield* Workspace).cwd,
        env: { AWR_EVENT: event, AWR_TASK: work && shortKey(work), AWR_MESSAGE: message },
        input: `${message}\n`,
        timeoutMs: notifyMs
      })
      if (ran.exit_code !== 0)
        display.line(
          `--notify ${outcomeWords({ ...ran, status: "failed" })}. ${endOf(ran.tail, { lines: 1, characters: 200 })}`
        )
    })
  }
  return screen
})
