// The deciding step of `start`: which work, and in which session.
import * as Effect from "effect/Effect"
import { Journal } from "../../../../services/Journal.ts"
import { Workspace } from "../../../../services/Workspace.ts"
import { NotFound } from "../../../../services/domain/errors.ts"
import type { OnBranch } from "../../../../services/domain/ids.ts"
import { claimConflict } from "../../../../services/domain/journal/claims.ts"
import { put, type Session } from "../../../../services/domain/journal/records.ts"
import { refusalToClaim } from "../../../../services/domain/planning/transitions.ts"
import { describeLanding, isLost } from "../../../../services/domain/proof/proof.ts"
import { isAboutOrder, shortKey, type Work } from "../../../../services/domain/sources/projection.ts"
import { folderOfCheckout } from "../../project/checkouts.ts"
import { findWork, workOf } from "../../project/lookup.ts"
import { takeSnapshot } from "../../project/snapshot.ts"
import { noteFolder } from "../ambient.ts"
import { findBranch } from "../branches.ts"
import { identify, type CallerInput, type Identified } from "../caller.ts"
import { holdingOf } from "../holdings.ts"
import { carryOver, carryOverOffer, sessionsWithoutWork } from "../identify.ts"
import { claimWork, endSession, openSession } from "../lifecycle.ts"
import { findSuccessor, resumeSession } from "../resume.ts"
import { refuseUnclearStart } from "../subagents.ts"
import { chooseWork, describeUnfinished, unfinishedHere } from "./choice.ts"

export interface Taking extends CallerInput {
  readonly work?: string
  readonly take_over?: boolean
  readonly carry_over?: boolean
  readonly tags?: ReadonlyArray<string>
}

/** The caller's work, unless it has closed or someone else has claimed it since the lease ran out. */
const ownWork = Effect.fnUntraced(function* (session: Session | undefined) {
  if (!session?.work) return undefined
  const work = yield* workOf(session)
  const holder = (yield* holdingOf(session.work, session.branch_id))?.session
  const over = work?.queue === "closed" || work?.pending === "unmerged" || (holder && holder.id !== session.id)
  return over ? undefined : work
})

/** A new session for the work, as the successor of its holder or of whoever parked it. */
const sessionFor = Effect.fnUntraced(function* (work: Work, who: Identified, branch: OnBranch, takeOver: boolean) {
  const journal = yield* Journal
  const holding = yield* holdingOf(work.external_key, branch)
  const { checkout } = yield* Workspace
  const inherits = holding?.gone && holding.session.checkout === checkout
  if (holding && !takeOver && !inherits) return yield* claimConflict(holding)
  // Taking over held work is taking it as it is, blocked or not.
  if (!holding || work.queue === "closed") yield* refusalToClaim(work) ?? Effect.void
  const [parking] = yield* journal.list("parking", { work: work.external_key, branch, open: true })
  const [parker] = parking ? yield* journal.list("session", { ids: [parking.session_id] }) : []
  // Work stays parked while the parker's successor has not claimed it.
  const earlier = holding?.session ?? (parker && !(yield* findSuccessor(parker)) ? parker : undefined)
  if (!earlier) return { session: yield* openSession({ ...who, branch_id: branch }, work), notes: [] }

  const folder = earlier.checkout === checkout ? undefined : yield* folderOfCheckout(earlier.checkout)
  const notes = [
    ...(holding && !inherits ? [`Taken over from ${earlier.agent_id}; their further writes are refused.`] : []),
    ...(earlier.checkout === checkout
      ? []
      : [`It was under way in ${earlier.checkout}, and any changes are still there${folder ? `: ${folder}` : ""}.`])
  ]
  const { session } = yield* resumeSession(earlier, who, work, { whenAsking: "proceed" })
  return { session, notes }
})

export const takeWork = Effect.fnUntraced(function* (input: Taking) {
  const journal = yield* Journal
  const before = yield* identify(input)
  const branch = before.session?.status === "active" ? before.session.branch_id : (yield* findBranch()).id
  const stranded = yield* sessionsWithoutWork(before, branch)
  if (input.work !== undefined && input.carry_over) {
    yield* carryOver(stranded, yield* findWork(input.work))
    yield* takeSnapshot()
  }
  const named = input.work === undefined ? undefined : yield* findWork(input.work)

  const who = input.carry_over ? yield* identify(input) : before
  const current = who.session?.status === "active" ? who.session : undefined
  const own = yield* ownWork(current)
  yield* refuseUnclearStart(who, own, named)
  yield* noteFolder(who.caller)
  if (current && own && (!named || named.id === own.id) && (named || !input.take_over)) {
    const { checkout } = yield* Workspace
    // A session can be open without ever having claimed its work.
    if (!(yield* holdingOf(own.external_key, branch))) yield* refusalToClaim(own) ?? Effect.void
    const session = { ...current, checkout }
    if (current.checkout !== checkout) {
      yield* journal.record({
        work: own.external_key,
        session_id: session.id,
        branch_id: branch,
        event_type: "session.moved",
        summary: `${session.agent_id} went on in ${checkout}`,
        puts: [put("session", session)]
      })
    }
    return { work: own, session, claim: yield* claimWork(session, own), resumed: true, notes: [] }
  }

  const offer = stranded[0] && !input.carry_over ? yield* carryOverOffer(stranded[0]) : undefined
  if (offer && !named && stranded[0]?.id === current?.id) {
    return yield* new NotFound({
      ...offer,
      message: offer.message,
      hint: `${offer.hint}\nTo leave it behind: awr stop`
    })
  }
  const work =
    named ?? (yield* chooseWork(who, branch, input.take_over ?? false, input.tags?.length ? input.tags : undefined))
  if (current)
    yield* endSession(current, {
      status: "ended",
      why: `went on to ${shortKey(work.external_key)}`,
      park: own !== undefined
    })
  const unfinished = named ? yield* unfinishedHere(who, branch, named) : undefined
  const { session, notes } = yield* sessionFor(work, who, branch, input.take_over ?? false)
  return {
    work,
    session,
    claim: yield* claimWork(session, work),
    resumed: session.predecessor_id !== null,
    notes: [
      ...(own ? [`Parked ${shortKey(own.external_key)}.`] : []),
      ...notes,
      ...(unfinished ? [`${describeUnfinished(unfinished)} Leave them as they are.`] : []),
      ...(work.landing && isLost(work.landing) ? [`It ${describeLanding(work.landing)}.`] : []),
      ...work.obstacles.filter(isAboutOrder).map(({ detail }) => `Taken out of turn: it ${detail}.`),
      ...(offer?.details?.["candidate"] && stranded[0]?.id !== current?.id ? [`${offer.message} ${offer.hint}`] : [])
    ]
  }
})
