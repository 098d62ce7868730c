// Each project runs in a process of its own: SQLite waits for a lock by blocking the thread, and so does a long parse.
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { ChildProcess } from "node:child_process"
import { explain, Io } from "../../../services/domain/errors.ts"
import { cancelledResult, resultOf } from "../results.ts"
import type { RemoteCall } from "./project.ts"

/** How long a call may have waited for its turn, and how long it may then run. */
export const patience = { turnMs: 30_000, callMs: 60_000 }

const busy = new Io({
  message: "The project is busy with earlier calls, so this one was not begun.",
  hint: "Repeat it in a little while.",
  details: { write_outcome: "not_recorded" }
})

const cutShort = (why: string) =>
  new Io({
    message: `The call was cut short: ${why}. A write may have taken effect even so.`,
    hint: "Repeat it with the same request_id, or ask awr_operation_get.",
    details: { write_outcome: "unknown" }
  })

const exchange = (child: ChildProcess, call: RemoteCall) =>
  Effect.async<CallToolResult, Io>((resume) => {
    const settle = (outcome: Effect.Effect<CallToolResult, Io>) => {
      child.off("message", answered).off("exit", lost).off("error", lost)
      resume(outcome)
    }
    const answered = (result: CallToolResult) => settle(Effect.succeed(result))
    const lost = () => settle(cutShort("the project's process ended"))
    child.on("message", answered).on("exit", lost).on("error", lost).send(call)
  })

/** Only between calls or in place of one. Like any killed command, it leaves no lock and no half-made write. */
const end = (child: ChildProcess) =>
  Effect.async<undefined>((resume) => {
    child.once("exit", () => resume(Effect.succeed(undefined)))
    if (!child.kill("SIGKILL")) resume(Effect.succeed(undefined))
  })

/** Runs calls one at a time in a process that `start` makes when there is none. The process ends with the scope. */
export const inOwnProcess = Effect.fnUntraced(function* (start: () => ChildProcess, { turnMs, callMs } = patience) {
  const inTurn = (yield* Effect.makeSemaphore(1)).withPermits(1)
  let child: ChildProcess | undefined
  let closed = false
  const discard = Effect.suspend(() => {
    const last = child
    child = undefined
    return last ? end(last) : Effect.void
  })
  yield* Effect.addFinalizer(() => {
    closed = true
    return inTurn(discard)
  })

  const run = Effect.fnUntraced(function* (call: RemoteCall, arrived: number, cancellation?: AbortSignal) {
    if (cancellation?.aborted) return cancelledResult()
    if (closed || (yield* Clock.currentTimeMillis) - arrived > turnMs) return yield* busy
    // A failure between calls shows in `connected`; unheard, it would end the server.
    if (!child?.connected) child = start().on("error", () => {})
    return yield* exchange(child, call).pipe(
      Effect.timeoutFail({ duration: callMs, onTimeout: () => cutShort(`it took over ${callMs / 1000} s`) }),
      Effect.tapError(() => discard)
    )
  })
  return (call: RemoteCall, cancellation?: AbortSignal) =>
    Effect.flatMap(Clock.currentTimeMillis, (arrived) => inTurn(run(call, arrived, cancellation))).pipe(
      Effect.catchAll((error) => Effect.succeed(resultOf({}, explain(error))))
    )
})
