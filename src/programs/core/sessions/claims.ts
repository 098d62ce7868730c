import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { ClaimConflict, InvalidInput } from "../../../services/domain/errors.ts"
import type { WorkKey } from "../../../services/domain/ids.ts"
import { claimConflict, claimsReleased } from "../../../services/domain/journal/claims.ts"
import { bySession } from "../../../services/domain/journal/events.ts"
import type { Session } from "../../../services/domain/journal/records.ts"
import { refusalToClaim } from "../../../services/domain/planning/transitions.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { findWork, findWorkKey, keyWord } from "../project/lookup.ts"
import { withStretchesEnded } from "../proof/stretches.ts"
import { commit } from "../writes/commit.ts"
import { findBranch } from "./branches.ts"
import { actingSession, identify, type CallerWrite } from "./caller.ts"
import { lastCheckpoint } from "./checkpoints.ts"
import { holdingOf } from "./holdings.ts"
import { claimWork, endSession } from "./lifecycle.ts"

type ClaimRequest = CallerWrite & { readonly work: string; readonly ttl_ms?: number }

/** The session's unreleased claim on the work, whether or not its lease has run out. */
const ownClaim = Effect.fnUntraced(function* (session: Session, work: WorkKey, id?: string) {
  const [claim] = yield* (yield* Journal).list("claim", { session: session.id, work, open: true })
  if (claim && (id === undefined || id === claim.id)) return claim
  const holding = yield* holdingOf(work, session.branch_id)
  if (holding && holding.session.id !== session.id) return yield* claimConflict(holding)
  const message = `That session has no ${id ? `claim ${id}` : "claim"} on ${shortKey(work)}.`
  return yield* new ClaimConflict({ message, hint: `See who holds it: awr work show ${keyWord(work)}` })
})

export const acquireClaim = (input: ClaimRequest) =>
  commit({ name: "work claim", input }, () =>
    Effect.gen(function* () {
      const work = yield* findWork(input.work)
      const session = yield* actingSession(input, work.external_key)
      const holding = yield* holdingOf(work.external_key, session.branch_id)
      if (!holding) yield* refusalToClaim(work) ?? Effect.void
      return { claim: yield* claimWork(session, work, input.ttl_ms) }
    })
  )

export const releaseClaim = (input: ClaimRequest & { readonly claim?: string }) =>
  commit({ name: "work release", input, despiteFaults: true }, () =>
    Effect.gen(function* () {
      const journal = yield* Journal
      // Work that only another checkout's ledger has can be held too.
      const external_key = yield* findWorkKey(input.work)
      const now = yield* journal.now
      const who = yield* identify(input)
      const holding = yield* holdingOf(external_key, (yield* findBranch()).id)
      if (
        holding &&
        who.caller.kind === "person" &&
        input.expected_revision === undefined &&
        !input.session &&
        !input.claim
      ) {
        yield* endSession(holding.session, {
          status: "interrupted",
          why: `${who.agent_id} released its claim`,
          park: true
        })
        return { claim: { ...holding.claim, released_at: now } }
      }
      const claim = yield* ownClaim(yield* actingSession(input, external_key), external_key, input.claim)
      for (const event of claimsReleased([claim], now)) yield* journal.record(yield* withStretchesEnded(event))
      return { claim: { ...claim, released_at: now } }
    })
  )

export const handOffWork = (input: ClaimRequest & { readonly to_session?: string }) =>
  commit({ name: "work handoff", input }, () =>
    Effect.gen(function* () {
      const work = yield* findWork(input.work)
      const key = work.external_key
      const session = yield* actingSession(input, key)
      yield* ownClaim(session, key)
      const heir = input.to_session ? yield* actingSession({ session: input.to_session }, key) : undefined
      if (heir && (heir.id === session.id || heir.branch_id !== session.branch_id)) {
        return yield* new InvalidInput({
          message: "Work goes to another session on the same branch.",
          hint: "See them: awr session list --active"
        })
      }
      yield* endSession(session, { status: "incomplete", why: "handed off", park: !heir })
      yield* (yield* Journal).record({
        ...bySession(session),
        event_type: "work.handed_off",
        summary: `${session.agent_id} handed the work to ${heir?.agent_id ?? "whoever comes next"}`,
        payload: { to_session: heir?.id ?? null }
      })
      const claim = heir ? yield* claimWork(heir, work, input.ttl_ms) : null
      return { work: key, from_session: session.id, claim, checkpoint: (yield* lastCheckpoint(session)) ?? null }
    })
  )
