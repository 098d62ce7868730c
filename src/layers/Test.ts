import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Files } from "../services/Files.ts"
import { Supervisor } from "../services/Supervisor.ts"
import type { Launch, Workspace } from "../services/Workspace.ts"
import { Unsupported } from "../services/domain/errors.ts"
import { layerWith, liveEdges } from "./Live.ts"
import { capturedServices } from "./lifetimes.ts"
import { inspect } from "./supervisor/inspect.ts"

/** A clock that moves only when told to. Timeouts stay real, because files and processes are. */
export const fakeClock = (start = Date.UTC(2026, 0, 1)) => {
  let now = start
  const real = Clock.make()
  const clock: Clock.Clock = {
    [Clock.ClockTypeId]: Clock.ClockTypeId,
    unsafeCurrentTimeMillis: () => now,
    currentTimeMillis: Effect.sync(() => now),
    unsafeCurrentTimeNanos: () => real.unsafeCurrentTimeNanos(),
    currentTimeNanos: real.currentTimeNanos,
    sleep: (duration) => real.sleep(duration)
  }
  return { clock, now: () => now, advance: (milliseconds: number) => void (now += milliseconds) }
}

/** Runs nothing. Each command ends with the exit code that `exitCodeOf` gives it, and no probe is ever answered. */
export const fakeSupervisor =
  (exitCodeOf: (command: ReadonlyArray<string>) => number = () => 0): typeof liveEdges.supervisor =>
  () =>
    Layer.effect(
      Supervisor,
      Effect.map(capturedServices<Files | Workspace>(), (services) =>
        Supervisor.of({
          canDetach: new Unsupported({ message: "The fake supervisor cannot detach.", hint: "Add --wait." }),
          detach: () => Effect.void,
          openLog: () => Effect.succeed(() => {}),
          hasProcess: () => Effect.succeed(false),
          execute: ({ argv }) =>
            Effect.succeed({ exit_code: exitCodeOf(argv), signal: null, error: null, tail: "", stdout: "" }),
          inspect: (executions) =>
            Effect.provide(
              inspect(executions, () => Effect.never),
              services
            ),
          run: Effect.fnUntraced(function* ({ id, nonce, command }, watcher) {
            const processes = { supervisor_pid: 1, child_pid: 2, port: 3 }
            yield* watcher.starting(processes)
            yield* watcher.running(processes)
            const now = yield* Clock.currentTimeMillis
            const ending = {
              exit_code: exitCodeOf(command),
              signal: null,
              error: null,
              started_at: now,
              finished_at: now,
              logs_truncated: false
            }
            const receipt = { version: 1 as const, execution_id: id, nonce, processes, ...ending }
            yield* watcher.ended(receipt, "")
            return { receipt, tail: "" }
          })
        })
      )
    )

/** The live services on real files and real SQLite, with a fake clock and whichever edges a test replaces. */
export const Test = (launch: Launch, { clock, ...edges }: { clock: Clock.Clock } & Partial<typeof liveEdges>) =>
  Layer.provideMerge(layerWith(launch, { ...liveEdges, ...edges }), Layer.setClock(clock))
