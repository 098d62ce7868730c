import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { claimsReleased, isLive } from "../../../services/domain/claims.ts"
import { type AwrError, InvalidTransition, NotFound, Storage } from "../../../services/domain/errors.ts"
import { shortKey } from "../../../services/domain/projection.ts"
import { put } from "../../../services/domain/records.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { findSession } from "../caller.ts"
import { commit } from "../commit.ts"
import { lenientWriteFields, reason, required, Words, writtenFields } from "../fields.ts"
import { findRecord } from "../lookup.ts"
import { refuseLostJournal } from "../lost-journal.ts"
import { defineOperation, type Services } from "../operation.ts"
import { settle } from "../proposals.ts"
import { endSession } from "../sessions.ts"
import { lines, next } from "../text.ts"

const Repaired = Schema.Struct({ ...writtenFields, action: Schema.String, repaired: Schema.String })
const render = ({ repaired }: typeof Repaired.Type) => lines(repaired, next("awr doctor"))

/** `mend` runs in the write's transaction, and says what it did. */
const defineRepair = (
  action: string,
  { description, subject }: { readonly description: string; readonly subject: string },
  mend: (id: string, reason: string) => Effect.Effect<string, AwrError, Services>
) => {
  const name = `doctor repair ${action}`
  return defineOperation({
    name,
    description,
    cli: { positionals: ["id"], example: `awr ${name} ID --reason "Found by doctor"` },
    input: Schema.Struct({ id: required(Words, `The ${subject}'s ID`), reason, ...lenientWriteFields }),
    output: Repaired,
    handler: (input) =>
      commit({ name, input, despiteFaults: true }, () =>
        Effect.gen(function* () {
          const repaired = yield* mend(input.id, input.reason)
          const payload = { action, id: input.id, detail: repaired }
          yield* (yield* Journal).record({ event_type: "session.repaired", summary: input.reason, payload })
          return { action, repaired }
        })
      ),
    render
  })
}

const needless = (message: string, hint = "See what needs repair: awr doctor") =>
  new InvalidTransition({ message, hint })

const expireClaim = defineRepair(
  "expire-claim",
  { description: "Close a claim whose lease has run out", subject: "claim" },
  Effect.fnUntraced(function* (id) {
    const journal = yield* Journal
    const claim = yield* findRecord("claim", id, "doctor")
    const now = yield* journal.now
    if (claim.released_at !== null) return yield* needless("That claim is closed already.")
    if (isLive(claim, now)) {
      const hint = `Only if its holder is gone: awr doctor repair interrupt-session ${claim.session_id} --reason "…"`
      return yield* needless(`The claim on ${shortKey(claim.work)} has not expired.`, hint)
    }
    yield* Effect.forEach(claimsReleased([claim], claim.expires_at ?? now), journal.record)
    return `Closed the expired claim on ${shortKey(claim.work)}.`
  })
)

const interruptSession = defineRepair(
  "interrupt-session",
  { description: "End a session whose agent is gone, and park its work with its checkpoint", subject: "session" },
  Effect.fnUntraced(function* (id, why) {
    const session = yield* findSession(id)
    if (session.status !== "active") return yield* needless("That session has ended already.")
    yield* endSession(session, { status: "interrupted", why, park: true })
    return `Interrupted ${session.agent_id}'s session${session.work ? `; ${shortKey(session.work)} is free again` : ""}.`
  })
)

// A save commits whole or leaves no trace, so there is never an attempt to abandon. Scripts still get a true answer.
const abandonCheckpoint = defineRepair(
  "abandon-checkpoint",
  { description: "Confirm that an interrupted save left nothing to abandon", subject: "checkpoint" },
  Effect.fnUntraced(function* (id) {
    if (Option.isSome(yield* (yield* Journal).get("checkpoint", id))) {
      return yield* needless("That checkpoint was saved whole, so it stays.", "Supersede it: awr save --next …")
    }
    return yield* new NotFound({
      message: `There is no unfinished checkpoint ${id}: an interrupted save leaves nothing behind.`,
      hint: "Save again: awr save --next …"
    })
  })
)

const clearInvalidBranch = defineRepair(
  "clear-invalid-branch",
  { description: "Put the checkouts that are on a missing runtime branch back on main", subject: "branch" },
  Effect.fnUntraced(function* (id) {
    const journal = yield* Journal
    if (Option.isSome(yield* journal.get("branch", id))) return yield* needless("That runtime branch exists.")
    const choices = (yield* journal.list("branch_choice")).filter(({ branch_id }) => branch_id === id)
    if (choices.length === 0) return yield* needless(`No checkout is on the runtime branch ${id}.`)
    const puts = choices.map((choice) => put("branch_choice", { ...choice, branch_id: null }))
    yield* journal.record({ event_type: "branch.switched", summary: "Switched to main", puts })
    return `Put ${choices.map((choice) => choice.id).join(", ")} back on main.`
  })
)

const abandonWrite = defineRepair(
  "abandon-write",
  { description: "Give up an unfinished ledger write of a checkout that is gone", subject: "proposal" },
  Effect.fnUntraced(function* (id) {
    const proposal = yield* findRecord("proposal", id, "proposal list")
    if (proposal.status !== "pending") return yield* needless(`That write is settled already: ${proposal.status}.`)
    yield* settle(proposal, "conflict")
    return `Abandoned the write to ${proposal.path} in ${proposal.checkout}.`
  })
)

// The usual path of a write reads the very records that are damaged.
const rebuildRecords = defineOperation({
  name: "doctor repair rebuild-records",
  description: "Rebuild the journal's sessions, claims and other records from its events",
  cli: { example: "awr doctor repair rebuild-records" },
  input: Schema.Struct({}),
  output: Repaired,
  handler: Effect.fnUntraced(function* () {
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
  }),
  render
})

// The usual path of a write refuses a lost journal.
const startAnew = defineOperation({
  name: "doctor repair start-anew",
  description: "Go on without the history of a journal that was deleted or emptied",
  cli: { example: "awr doctor repair start-anew" },
  input: Schema.Struct({}),
  output: Repaired,
  handler: Effect.fnUntraced(function* () {
    yield* (yield* SourceIndex).project
    const journal = yield* Journal
    const [action, repaired] = [
      "start-anew",
      "Began a new journal. Earlier claims, checkpoints and runs are forgotten."
    ]
    const begin = Effect.gen(function* () {
      if ((yield* journal.revision) > 0) return yield* needless("The journal is not empty. Nothing was changed.")
      return yield* journal.record({ event_type: "session.repaired", summary: repaired, payload: { action } })
    })
    const { project_revision } = yield* journal.transact(begin)
    return { ok: true, project_revision, action, repaired }
  }),
  render
})

export const repairs = [
  expireClaim,
  interruptSession,
  abandonCheckpoint,
  clearInvalidBranch,
  abandonWrite,
  rebuildRecords,
  startAnew
]
