import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Journal, StartsJournalAnew, type Transaction } from "../../../services/Journal.ts"
import type { Services } from "../../../services/Services.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { InvalidTransition, NotFound, Storage, type AwrError } from "../../../services/domain/errors.ts"
import { claimsReleased, isLive } from "../../../services/domain/journal/claims.ts"
import { put } from "../../../services/domain/journal/records.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { findRecord } from "../project/lookup.ts"
import { takeSnapshot } from "../project/snapshot.ts"
import { findSession } from "../sessions/caller.ts"
import { endSession } from "../sessions/lifecycle.ts"
import { commit, type WriteInput } from "../writes/commit.ts"
import { briefProposal, settleProposal } from "../writes/proposals.ts"
import { refuseLostJournal } from "./loss.ts"

export const recoverProposal = Effect.fnUntraced(function* (
  input: WriteInput & { readonly id: string; readonly actor: string; readonly reason: string }
) {
  const journal = yield* Journal
  const { expected_revision, ...unpinned } = input
  // The refresh that begins every write is what settles it, and that moves the revision on.
  const current = expected_revision === (yield* takeSnapshot({ cached: true })).revision
  return yield* commit({ name: "proposal recover", input: current ? unpinned : input, despiteFaults: true }, () =>
    Effect.gen(function* () {
      const proposal = yield* findRecord("proposal", input.id, "proposal list")
      if (proposal.status === "pending") {
        return yield* new InvalidTransition({
          message: `That write belongs to ${proposal.checkout}, and only its file can tell how it ended.`,
          hint: "Run this command in that checkout."
        })
      }
      const payload = { proposal_id: proposal.id, actor: input.actor, status: proposal.status }
      yield* journal.record({ event_type: "proposal.recovered", summary: input.reason, work: proposal.work, payload })
      return { proposal: briefProposal(proposal) }
    })
  )
})

const nothingToRepair = (message: string, hint = "See what needs repair: awr doctor") =>
  new InvalidTransition({ message, hint })

export const expireClaim = Effect.fnUntraced(function* (id: string) {
  const journal = yield* Journal
  const claim = yield* findRecord("claim", id, "doctor")
  const now = yield* journal.now
  if (claim.released_at !== null) return yield* nothingToRepair("That claim is closed already.")
  if (isLive(claim, now)) {
    const hint = `Only if its holder is gone: awr doctor repair interrupt-session ${claim.session_id} --reason "…"`
    return yield* nothingToRepair(`The claim on ${shortKey(claim.work)} has not expired.`, hint)
  }
  yield* Effect.forEach(claimsReleased([claim], claim.expires_at ?? now), journal.record)
  return `Closed the expired claim on ${shortKey(claim.work)}.`
})

export const interruptSession = Effect.fnUntraced(function* (id: string, why: string) {
  const session = yield* findSession(id)
  if (session.status !== "active") return yield* nothingToRepair("That session has ended already.")
  yield* endSession(session, { status: "interrupted", why, park: true })
  return `Interrupted ${session.agent_id}'s session${session.work ? `; ${shortKey(session.work)} is free again` : ""}.`
})

// A save commits whole or leaves no trace, so there is never an attempt to abandon. Scripts still get a true answer.
export const abandonCheckpoint = Effect.fnUntraced(function* (id: string) {
  if (Option.isSome(yield* (yield* Journal).get("checkpoint", id))) {
    return yield* nothingToRepair("That checkpoint was saved whole, so it stays.", "Supersede it: awr save --next …")
  }
  return yield* new NotFound({
    message: `There is no unfinished checkpoint ${id}: an interrupted save leaves nothing behind.`,
    hint: "Save again: awr save --next …"
  })
})

export const clearInvalidBranch = Effect.fnUntraced(function* (id: string) {
  const journal = yield* Journal
  if (Option.isSome(yield* journal.get("branch", id))) return yield* nothingToRepair("That runtime branch exists.")
  const choices = (yield* journal.list("branch_choice")).filter(({ branch_id }) => branch_id === id)
  if (choices.length === 0) return yield* nothingToRepair(`No checkout is on the runtime branch ${id}.`)
  const puts = choices.map((choice) => put("branch_choice", { ...choice, branch_id: null }))
  yield* journal.record({ event_type: "branch.switched", summary: "Switched to main", puts })
  return `Put ${choices.map((choice) => choice.id).join(", ")} back on main.`
})

export const abandonWrite = Effect.fnUntraced(function* (id: string) {
  const proposal = yield* findRecord("proposal", id, "proposal list")
  if (proposal.status !== "pending") return yield* nothingToRepair(`That write is settled already: ${proposal.status}.`)
  yield* settleProposal(proposal, "conflict")
  return `Abandoned the write to ${proposal.path} in ${proposal.checkout}.`
})

/** Runs in the write's transaction, and says what it did. */
export type Mend = (id: string, reason: string) => Effect.Effect<string, AwrError, Services | Transaction>

export const repair = (
  action: string,
  input: WriteInput & { readonly id: string; readonly reason: string },
  mend: Mend
) =>
  commit({ name: `doctor repair ${action}`, input, despiteFaults: true }, () =>
    Effect.gen(function* () {
      const repaired = yield* mend(input.id, input.reason)
      const payload = { action, id: input.id, detail: repaired }
      yield* (yield* Journal).record({ event_type: "session.repaired", summary: input.reason, payload })
      return { action, repaired }
    })
  )

/** This is no `commit`, which would read the very records that are damaged. */
export const rebuildJournalRecords = Effect.fnUntraced(function* () {
  yield* (yield* SourceIndex).project
  yield* refuseLostJournal
  const { upkeep, revision } = yield* Journal
  if ((yield* upkeep.examine()).faults.some(({ part }) => part !== "records")) {
    return yield* new Storage({
      message: "The events are damaged too. Nothing was changed.",
      hint: "See: awr doctor"
    })
  }
  yield* upkeep.rebuildRecords
  return { ok: true, project_revision: yield* revision, action: "rebuild-records", repaired: "Rebuilt the records." }
})

/** This is no `commit`, which refuses a lost journal. */
export const startNewJournal = Effect.fnUntraced(function* () {
  yield* (yield* SourceIndex).project
  const journal = yield* Journal
  const { journal: place } = yield* Workspace
  const [action, repaired] = ["start-anew", "Began a new journal. Earlier claims, checkpoints and runs are forgotten."]
  const begin = Effect.gen(function* () {
    if ((yield* journal.revision) > 0) {
      const hint = `To give its history up, back it up with awr runtime backup, delete ${place}, and run this next.`
      return yield* nothingToRepair("The journal is not empty. Nothing was changed.", hint)
    }
    return yield* journal.record({ event_type: "session.repaired", summary: repaired, payload: { action } })
  })
  const { project_revision } = yield* Effect.provideService(journal.transact(begin), StartsJournalAnew, true)
  return { ok: true, project_revision, action, repaired }
})
