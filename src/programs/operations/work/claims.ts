import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { claimConflict, claimsReleased } from "../../../services/domain/claims.ts"
import { ClaimConflict, InvalidInput } from "../../../services/domain/errors.ts"
import { bySession } from "../../../services/domain/events.ts"
import { shortKey } from "../../../services/domain/projection.ts"
import { Checkpoint, Claim, type Session } from "../../../services/domain/records.ts"
import { refusalToClaim } from "../../../services/domain/transitions.ts"
import { Journal } from "../../../services/Journal.ts"
import { actingSession } from "../caller.ts"
import { commit } from "../commit.ts"
import { callerFields, text, ttlMs, workKey, writeFields, writtenFields } from "../fields.ts"
import { holdingOf } from "../holdings.ts"
import { findWork, keyWord } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { claimWork, endSession, lastCheckpoint } from "../sessions.ts"
import { lines, next } from "../text.ts"

const common = { work: workKey, ...callerFields, ...writeFields }
const ClaimResult = Schema.Struct({ ...writtenFields, claim: Claim })

/** The session's unreleased claim on the work, whether or not its lease has run out. */
const ownClaim = Effect.fnUntraced(function* (session: Session, work: string, id?: string) {
  const [claim] = yield* (yield* Journal).list("claim", { session: session.id, work, open: true })
  if (claim && (id === undefined || id === claim.id)) return claim
  const holding = yield* holdingOf(work, session.branch_id)
  if (holding && holding.session.id !== session.id) return yield* claimConflict(holding)
  const message = `That session has no ${id ? `claim ${id}` : "claim"} on ${shortKey(work)}.`
  return yield* new ClaimConflict({ message, hint: `See who holds it: awr work show ${keyWord(work)}` })
})

const ClaimInput = Schema.Struct({ ...common, ttl_ms: ttlMs })

const acquireClaim = (input: typeof ClaimInput.Type) =>
  commit({ name: "work claim", input }, () =>
    Effect.gen(function* () {
      const work = yield* findWork(input.work)
      const session = yield* actingSession(input, work.external_key)
      const holding = yield* holdingOf(work.external_key, session.branch_id)
      if (!holding) yield* refusalToClaim(work) ?? Effect.void
      return { claim: yield* claimWork(session, work, input.ttl_ms) }
    })
  )

const ReleaseInput = Schema.Struct({ ...common, claim: text("The claim's ID (default: the session's)") })

const releaseClaim = (input: typeof ReleaseInput.Type) =>
  commit({ name: "work release", input, despiteFaults: true }, () =>
    Effect.gen(function* () {
      const journal = yield* Journal
      const { external_key } = yield* findWork(input.work)
      const claim = yield* ownClaim(yield* actingSession(input, external_key), external_key, input.claim)
      const now = yield* journal.now
      yield* Effect.forEach(claimsReleased([claim], now), journal.record)
      return { claim: { ...claim, released_at: now } }
    })
  )

const claim = defineOperation({
  name: "work claim",
  description: "Claim work for a session, or renew its lease",
  cli: {
    positionals: ["work"],
    example: "awr work claim CART-2 --agent backend --ttl-ms 600000 --expected-revision 12"
  },
  input: ClaimInput,
  output: ClaimResult,
  handler: acquireClaim,
  render: ({ claim, project_revision }) =>
    lines(
      `Claimed ${shortKey(claim.work)} (claim ${claim.id}, revision ${project_revision})`,
      next(`awr work prepare ${keyWord(claim.work)}`)
    )
})

const release = defineOperation({
  name: "work release",
  description: "Give up a claim",
  cli: { positionals: ["work"], example: "awr work release CART-2 --agent backend --expected-revision 13" },
  input: ReleaseInput,
  output: ClaimResult,
  handler: releaseClaim,
  render: ({ claim, project_revision }) =>
    lines(`Released ${shortKey(claim.work)} (revision ${project_revision})`, next("awr ready"))
})

const handoff = defineOperation({
  name: "work handoff",
  description: "End a session and pass its work to another, or park it for anyone",
  cli: { positionals: ["work"], example: "awr work handoff CART-2 --agent backend --expected-revision 14" },
  input: Schema.Struct({ ...common, to_session: text("The active session that gets the claim"), ttl_ms: ttlMs }),
  output: Schema.Struct({
    ...writtenFields,
    work: Schema.String,
    from_session: Schema.String,
    claim: Schema.NullOr(Claim),
    checkpoint: Schema.NullOr(Checkpoint)
  }),
  handler: (input) =>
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
    ),
  render: ({ work, claim, checkpoint }) =>
    lines(
      `${shortKey(work)} is ${claim ? `now claimed by session ${claim.session_id}` : "parked"}, ${checkpoint ? "with its" : "without a"} checkpoint.`,
      next(`awr work show ${keyWord(work)}`)
    )
})

export const claimOperations = [claim, release, handoff]
