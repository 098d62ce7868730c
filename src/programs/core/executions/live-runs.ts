// A supervisor would go on writing to a journal that has forgotten its run, or that is gone.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../../services/Journal.ts"
import { Supervisor } from "../../../services/Supervisor.ts"
import { InvalidTransition } from "../../../services/domain/errors.ts"
import { Text } from "../../../services/domain/sources/facts.ts"
import { shellWord, someOf } from "../../../services/domain/text/wording.ts"

export const LiveRun = Schema.Struct({
  key: Schema.String,
  status: Schema.Literal("running", "unknown"),
  /** Null unless the journal is on a server. */
  machine: Text
})
export type LiveRun = typeof LiveRun.Type

/** The executions that AWR supervises and has not seen end: those of one checkout, or of all. */
export const liveRuns = Effect.fnUntraced(function* (checkout?: string) {
  const open = (yield* (yield* Journal).list("execution", { open: true })).filter(
    (run) => run.executor === "managed_local" && (checkout === undefined || run.checkout === checkout)
  )
  return (yield* (yield* Supervisor).inspect(open)).flatMap(({ key, status }, at): Array<LiveRun> =>
    status === "running" || status === "unknown" ? [{ key, status, machine: open[at]?.machine ?? null }] : []
  )
})

export const nameRuns = (runs: ReadonlyArray<LiveRun>) =>
  someOf(runs.map(({ key, machine }) => (machine === null ? key : `${key} on ${machine}`)))

/**
 * One that is seen running always refuses. One that is unknown refuses only where `byForce` is the command that
 * overrides it, since its machine may be gone for good.
 */
export const refuseLiveRuns = (runs: ReadonlyArray<LiveRun>, byForce?: string) => {
  const running = runs.filter(({ status }) => status === "running")
  const isSeen = running.length > 0
  const blocking = isSeen || byForce === undefined ? running : runs
  if (!blocking[0]) return Effect.void
  const look = `awr execution inspect ${shellWord(blocking[0].key)}`
  return new InvalidTransition({
    message: `${isSeen ? "Still running" : "Recorded as running"}: ${nameRuns(blocking)}. Nothing was changed.`,
    hint: isSeen
      ? `Wait for its end: ${look}`
      : `AWR cannot tell whether it has ended (${look}). If you know that it has, or its machine is gone: ${byForce}`,
    details: { executions: blocking.map(({ key }) => key) }
  })
}
