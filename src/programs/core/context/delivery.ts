import * as Effect from "effect/Effect"
import { ContextCompiler } from "../../../services/ContextCompiler.ts"
import { Journal } from "../../../services/Journal.ts"
import type { ContextRequest } from "../../../services/domain/context/dossier.ts"
import { bySession } from "../../../services/domain/journal/events.ts"
import { put, type Session } from "../../../services/domain/journal/records.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import { settleExecutions } from "../executions/lifecycle.ts"
import { findBranch } from "../sessions/branches.ts"
import { findSession } from "../sessions/caller.ts"
import { lastHeardFrom } from "../sessions/holdings.ts"

/** Asking again this soon for the same context is not worth an event. Later it is: it shows that the holder is alive. */
const repeatMs = 60_000

/** Compiles the session's L1 and notes which terms it was shown. Live observations come beside it. */
export const deliverContext = Effect.fnUntraced(function* (
  work: Work,
  session: Session,
  options: Pick<ContextRequest, "budget" | "overflow" | "goals" | "paths" | "tags" | "source_sha">
) {
  const journal = yield* Journal
  const observations = yield* settleExecutions(work.external_key, session.branch_id)
  const context = yield* (yield* ContextCompiler).compile({
    ...options,
    work,
    session,
    agent: session.agent_id,
    branch: yield* findBranch(session.branch_id),
    selection_basis: "session"
  })
  const { context_hash = "", terms_hash: terms = "" } = context.work_context ?? {}
  const isRepeat =
    session.delivered?.context_hash === context_hash &&
    (yield* journal.now) - (yield* lastHeardFrom(session)) < repeatMs
  if (isRepeat) return { context, session, observations }
  return yield* journal.transact(
    Effect.gen(function* () {
      const told = { ...(yield* findSession(session.id)), delivered: { context_hash, terms } }
      yield* journal.record({
        ...bySession(told),
        event_type: "context.delivered",
        summary: `${told.agent_id} was given the context`,
        importance: "low",
        puts: [put("session", told)]
      })
      return { context, session: told, observations }
    })
  )
})
