// The attempts of `awr run`.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { heartbeatKeys, Journal } from "../../../services/Journal.ts"
import { type Attempt, isAttemptOpen, runnerSilenceMs } from "../../../services/domain/journal/attempts.ts"
import { clip } from "../../../services/domain/text/wording.ts"
import { isRunnerAlive } from "../../core/run/attempts.ts"
import type { Job } from "../model.ts"
import { cardNameOf } from "./card-name.ts"

const mostOfARun = 200
/** A run that has ended stays on the board for this long. After that, the report has it. */
const lingerMs = 60 * 60_000

const remarkOn = ({ state, reason, branch, into, commit }: Attempt) => {
  if (state === "landed") return `on ${into}${commit ? ` at ${commit.slice(0, 8)}` : ""}`
  return reason ? clip(reason.split("\n")[0] ?? "", 400) : `on ${branch}`
}

export const jobsOf = (attempts: ReadonlyArray<Attempt>) =>
  Effect.forEach(attempts, (attempt) =>
    Effect.gen(function* () {
      const isLost = isAttemptOpen(attempt) && !(yield* isRunnerAlive(attempt))
      return {
        id: attempt.id,
        work: cardNameOf({ external_key: attempt.work, title: attempt.title }),
        number: attempt.number,
        agent: attempt.agent_id,
        state: isLost ? "unknown" : attempt.state,
        remark: isLost ? `Its runner on ${attempt.machine} is no longer heard from.` : remarkOn(attempt),
        started_at: attempt.started_at,
        ended_at: attempt.ended_at
      } satisfies Job
    })
  )

/** The jobs of each run that is alive, and of the latest if it ended a short while ago. */
export const readJobs = Effect.gen(function* () {
  const journal = yield* Journal
  const [latest] = yield* journal.list("attempt", { limit: 1 })
  if (!latest) return []
  const now = yield* journal.now
  const runs = Arr.dedupe([latest, ...(yield* journal.list("attempt", { open: true }))].map(({ run_id }) => run_id))
  const attempts = yield* Effect.forEach(runs, (key) =>
    Effect.gen(function* () {
      const own = yield* journal.list("attempt", { key, limit: mostOfARun })
      const beat = Option.getOrUndefined(yield* journal.lastBeat(heartbeatKeys.runner(key)))
      const heard = Math.max(beat?.at ?? 0, ...own.map((it) => it.ended_at ?? it.started_at))
      return now - heard < (key === latest.run_id ? lingerMs : runnerSilenceMs) ? own : []
    })
  )
  return yield* jobsOf(attempts.flat())
})
