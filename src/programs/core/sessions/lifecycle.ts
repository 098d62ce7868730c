// The steps of a session's life. Each runs inside its caller's journal transaction.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { NotFound } from "../../../services/domain/errors.ts"
import { ClaimId, SessionId } from "../../../services/domain/ids.ts"
import {
  claimAcquired,
  claimConflict,
  sessionEnded,
  sessionStarted,
  type Ending
} from "../../../services/domain/journal/claims.ts"
import { bySession } from "../../../services/domain/journal/events.ts"
import { put, type Anchor, type Claim, type Session } from "../../../services/domain/journal/records.ts"
import { isLost } from "../../../services/domain/proof/proof.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import { workOf } from "../project/lookup.ts"
import { withdrawal } from "../proof/known.ts"
import { stretchBegun, withStretchesEnded } from "../proof/stretches.ts"
import { holdingOf } from "./holdings.ts"
import { sessionMeant, type OwnWorkInput } from "./subagents.ts"

export type Opening = Pick<Session, "agent_id" | "caller" | "branch_id"> &
  Partial<Pick<Session, "provider" | "model" | "predecessor_id">>

export const anchorOf = ({ external_key: key, title, section, source_ref }: Work): Anchor => ({
  title,
  path: source_ref.path,
  line: source_ref.start_line,
  key,
  section
})

export const boundTo = (work: Work) => ({ work: work.external_key, anchor: anchorOf(work) })

export const openSession = Effect.fnUntraced(function* (opening: Opening, work: Work | undefined) {
  const journal = yield* Journal
  const session: Session = {
    id: SessionId.make(yield* journal.newId),
    agent_id: opening.agent_id,
    provider: opening.provider ?? null,
    model: opening.model ?? null,
    caller: opening.caller,
    checkout: (yield* Workspace).checkout,
    ...(work ? boundTo(work) : { work: null, anchor: null }),
    branch_id: opening.branch_id,
    status: "active",
    predecessor_id: opening.predecessor_id ?? null,
    delivered: null,
    started_at: yield* journal.now,
    started_revision: (yield* journal.revision) + 1,
    ended_at: null
  }
  yield* journal.record(sessionStarted(session))
  return session
})

/** A new claim releases the lapsed ones on its work, and takes it out of parking. */
export const endedByClaim = Effect.fnUntraced(function* (claim: Claim) {
  const journal = yield* Journal
  const now = yield* journal.now
  const unclosed = { work: claim.work, branch: claim.branch_id, open: true }
  const lapsed = (yield* journal.list("claim", unclosed)).filter(({ id }) => id !== claim.id)
  return [
    ...lapsed.map((old) => put("claim", { ...old, released_at: old.expires_at ?? now })),
    ...(yield* journal.list("parking", unclosed)).map((parking) => put("parking", { ...parking, taken_up: true }))
  ]
})

/** Gives the session's claim on the work, acquiring it if nobody has one. A lease given anew replaces the old. */
export const claimWork = Effect.fnUntraced(function* (session: Session, item: Work, ttlMs?: number) {
  const journal = yield* Journal
  const work = item.external_key
  const holding = yield* holdingOf(work, session.branch_id)
  if (holding && holding.session.id !== session.id) return yield* claimConflict(holding)
  if (holding && ttlMs === undefined) return holding.claim

  const now = yield* journal.now
  const claim: Claim = {
    ...(holding?.claim ?? {
      ...bySession(session),
      id: ClaimId.make(yield* journal.newId),
      work,
      acquired_at: now,
      released_at: null
    }),
    expires_at: ttlMs === undefined ? null : now + ttlMs
  }
  const also = [
    ...(yield* endedByClaim(claim)),
    ...(holding ? [] : yield* stretchBegun(claim, item)),
    // Its old changes must not pass for done when they are made again.
    ...(isLost(item.landing) ? yield* withdrawal(item) : []),
    ...(session.work === null ? [put("session", { ...session, ...boundTo(item) })] : [])
  ]
  yield* journal.record(claimAcquired(claim, session, also))
  return claim
})

export const endSession = Effect.fnUntraced(function* (session: Session, ending: Ending) {
  const journal = yield* Journal
  const claims = yield* journal.list("claim", { session: session.id, open: true })
  yield* journal.record(
    yield* withStretchesEnded(sessionEnded(session, claims, { ...ending, now: yield* journal.now }))
  )
})

/** A session that has lost its claim to another must not write over the new holder's place. */
export const refuseIfDisplaced = Effect.fnUntraced(function* (session: Session) {
  const holding = session.work === null ? undefined : yield* holdingOf(session.work, session.branch_id)
  if (holding && holding.session.id !== session.id) return yield* claimConflict(holding)
})

/** The caller's session and its work, provided that the work is still there and still theirs. */
export const callersWork = Effect.fnUntraced(function* (input: OwnWorkInput) {
  const session = yield* sessionMeant(input)
  yield* refuseIfDisplaced(session)
  const work = yield* workOf(session)
  if (work) return { session, work }
  return yield* new NotFound({
    message: "Your session has no work in the ledger; its line may have been reworded.",
    hint: "Run awr start to see your options."
  })
})
