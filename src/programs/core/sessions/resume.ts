// Carrying on from an earlier session. `session resume`, `client bind` and `start` all do it here.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { InvalidTransition } from "../../../services/domain/errors.ts"
import { bySession } from "../../../services/domain/journal/events.ts"
import type { Session } from "../../../services/domain/journal/records.ts"
import { questionRefusal, refusalToClaim } from "../../../services/domain/planning/transitions.ts"
import { shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import { holdingOf } from "./holdings.ts"
import { claimWork, endSession, type Opening, openSession } from "./lifecycle.ts"
import { openQuestions } from "./questions.ts"

interface ResumeOptions {
  /** By default the successor claims the work only if the earlier session holds it. */
  readonly claim?: "always" | "never" | undefined
  /** In place of what is left of the earlier lease. */
  readonly ttlMs?: number | undefined
  /** `start` is how an agent learns of an open question, so it goes ahead. */
  readonly whenAsking?: "proceed"
}

export const findSuccessor = Effect.fnUntraced(function* ({ id, work }: Session) {
  const sessions = yield* (yield* Journal).list("session", { work: work ?? undefined })
  return sessions.find(({ predecessor_id }) => predecessor_id === id)
})

/** Opens the one successor of a session, which is interrupted if it is still active. Call it in a transaction. */
export const resumeSession = Effect.fnUntraced(function* (
  earlier: Session,
  opening: Omit<Opening, "branch_id">,
  work: Work,
  options: ResumeOptions = {}
) {
  const journal = yield* Journal
  const key = work.external_key
  const { id, branch_id } = earlier
  if (earlier.work !== key) {
    const message = `That session did not work on ${shortKey(key)}.`
    return yield* new InvalidTransition({ message, hint: `See it: awr session show ${id}` })
  }
  const successor = yield* findSuccessor(earlier)
  if (successor) {
    return yield* new InvalidTransition({
      message: `${successor.agent_id} has already resumed that session.`,
      hint: `Resume theirs instead: --from-session ${successor.id}`,
      details: { successor: successor.id }
    })
  }
  if (options.whenAsking !== "proceed") yield* questionRefusal(yield* openQuestions(branch_id, key)) ?? Effect.void
  if (work.queue === "closed") yield* refusalToClaim(work) ?? Effect.void

  const holding = yield* holdingOf(key, branch_id)
  const inherited = holding?.session.id === id ? holding.claim : undefined
  if (earlier.status === "active")
    yield* endSession(earlier, { status: "interrupted", why: `${opening.agent_id} took over` })
  const session = yield* openSession({ ...opening, branch_id, predecessor_id: id }, work)
  yield* journal.record({
    ...bySession(session),
    event_type: "session.resumed",
    summary: `${session.agent_id} carries on from ${earlier.agent_id}`,
    payload: { predecessor_id: id }
  })
  if (options.claim === "never" || (options.claim === undefined && !inherited)) return { session, claim: null }

  const lease = options.ttlMs ?? (inherited?.expires_at ? inherited.expires_at - (yield* journal.now) : undefined)
  const claim = yield* claimWork(session, work, lease)
  // Held work is handed on as it is, blocked or not. Any other must be free to claim.
  if (!inherited) yield* refusalToClaim(work) ?? Effect.void
  return { session, claim }
})
