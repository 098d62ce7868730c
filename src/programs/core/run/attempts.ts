// An attempt's way through the journal. Whatever way it ends, its task is let go in the same transaction.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Attempt, runnerSilenceMs, isAttemptOpen } from "../../../services/domain/journal/attempts.ts"
import { Outcome, put } from "../../../services/domain/journal/records.ts"
import { withholdCredentials } from "../../../services/domain/secrets/screen.ts"
import { DefersMirror, heartbeatKeys, Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Supervisor } from "../../../services/Supervisor.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { findRecord } from "../project/lookup.ts"
import { holdingOf } from "../sessions/holdings.ts"
import { anchorOf, endSession } from "../sessions/lifecycle.ts"
import { commit } from "../writes/commit.ts"

export const findAttempt = (id: string) => findRecord("attempt", id, "report")

/** The last attempt at each task. */
export const latestAttempts = Effect.map(
  Effect.flatMap(Journal, (journal) => journal.list("attempt")),
  (attempts) => [...new Map(attempts.toReversed().map((attempt) => [attempt.work, attempt])).values()]
)

export const recordAttempt = Effect.fnUntraced(function* (attempt: Attempt) {
  const journal = yield* Journal
  yield* journal.transact(
    journal.record({
      work: attempt.work,
      event_type: `attempt.${attempt.state}`,
      summary: `Attempt ${attempt.number} by ${attempt.agent_id}: ${attempt.reason?.split("\n")[0] ?? attempt.state}`,
      importance: isAttemptOpen(attempt) ? "low" : "normal",
      payload: { attempt_id: attempt.id },
      puts: [put("attempt", attempt)]
    })
  )
  return attempt
})

export const changeAttempt = (id: string, changes: Partial<Attempt>) =>
  Effect.flatMap(findAttempt(id), (attempt) => recordAttempt({ ...attempt, ...changes }))

/** Without a process ID, it says that the runner has ended. */
export const noteRunner = Effect.fnUntraced(function* (run: string, pid?: number) {
  const journal = yield* Journal
  yield* Effect.provideService(
    journal.transact(journal.beat(heartbeatKeys.runner(run), `${pid ?? ""}`)),
    DefersMirror,
    true
  )
})

export const isRunnerAlive = Effect.fnUntraced(function* ({ run_id, machine }: Pick<Attempt, "run_id" | "machine">) {
  const journal = yield* Journal
  const beat = Option.getOrUndefined(yield* journal.lastBeat(heartbeatKeys.runner(run_id)))
  if (!beat?.name || (yield* journal.now) - beat.at > runnerSilenceMs) return false
  return machine !== (yield* Workspace).machine || (yield* (yield* Supervisor).hasProcess(Number(beat.name)))
})

export type AttemptEnd = Pick<Attempt, "state" | "reason"> & Partial<Pick<Attempt, "commit" | "tokens" | "cost_usd">>

/** Only the journal is told, so it works whatever the agent has done to its worktree. */
const releaseTask = Effect.fnUntraced(function* (attempt: Attempt) {
  const journal = yield* Journal
  const { work, state, agent_id: actor } = attempt
  const holding = yield* holdingOf(work, null)
  if (holding && holding.session.agent_id !== actor) return
  if (holding) yield* endSession(holding.session, { status: "ended", why: `its attempt is ${state}`, park: true })
  if (state !== "failed" && state !== "stuck") return

  const found = Option.getOrUndefined(yield* journal.get("outcome", work))
  const outcome = found?.state === "withdrawn" ? undefined : found
  const isOwnCompletion = outcome?.state === "completed" && outcome.checkout === attempt.checkout
  if (outcome && !isOwnCompletion) return
  const cause = attempt.reason?.split("\n")[0] ?? state
  if (state === "stuck") {
    const reason = `${cause} Log: ${attempt.log}`
    const { checkout } = yield* Workspace
    const blocked: Outcome = {
      id: work,
      state: "blocked",
      reason,
      checkout,
      recorded_in: [],
      basis: null,
      criteria: null,
      at: yield* journal.now
    }
    const [item] = yield* (yield* SourceIndex).work({ keys: [work] })
    const puts = [put("outcome", item ? { ...blocked, anchor: anchorOf(item) } : blocked)]
    yield* journal.record({
      work,
      event_type: "work.blocked",
      summary: reason,
      payload: { actor, to: "blocked", blocker: reason },
      puts
    })
  } else if (outcome) {
    const puts = [put("outcome", { ...outcome, state: "withdrawn" })]
    yield* journal.record({
      work,
      event_type: "work.reopened",
      summary: cause,
      payload: { actor, from: "completed", to: "planned" },
      puts
    })
  }
})

const end = Effect.fnUntraced(function* (attempt: Attempt, { reason, ...ending }: AttemptEnd) {
  const ended = {
    ...attempt,
    ...ending,
    reason: reason && withholdCredentials(reason),
    ended_at: attempt.ended_at ?? (yield* (yield* Journal).now)
  }
  yield* releaseTask(ended)
  return yield* recordAttempt(ended)
})

const step = { name: "run", input: {}, despiteFaults: true } as const

/** A failed attempt reopens work that it had completed, and a stuck one blocks it. Any other work is parked. */
export const endAttempt = (id: string, ending: AttemptEnd) =>
  Effect.map(
    commit(step, () =>
      Effect.map(
        Effect.flatMap(findAttempt(id), (attempt) => end(attempt, ending)),
        (attempt) => ({ attempt })
      )
    ),
    ({ attempt }) => attempt
  )

/** Ends the attempts that runners which are gone have left under way in this repository. None counts against its task. */
export const endAbandonedAttempts = (branches: ReadonlySet<string>, reason: string) =>
  Effect.map(
    commit(step, () =>
      Effect.gen(function* () {
        const { machine } = yield* Workspace
        const open = yield* (yield* Journal).list("attempt", { open: true })
        const ours = open.filter(
          (it) => it.machine === machine && (branches.has(it.branch) || it.checkout === undefined)
        )
        const abandoned = yield* Effect.filter(ours, isRunnerAlive, { negate: true })
        return { ended: yield* Effect.forEach(abandoned, (attempt) => end(attempt, { state: "stopped", reason })) }
      })
    ),
    ({ ended }) => ended
  )
