import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { type Io, MutationIncomplete, type Storage } from "../../services/domain/errors.ts"
import type { EventDraft } from "../../services/domain/events.ts"
import type { LedgerEdit } from "../../services/domain/ledger-edit.ts"
import { isWritable, type Project } from "../../services/domain/manifest.ts"
import type { Work } from "../../services/domain/projection.ts"
import type { Proposal } from "../../services/domain/records.ts"
import { Files } from "../../services/Files.ts"
import { Journal } from "../../services/Journal.ts"
import type { Patch } from "../../services/SourceIndex.ts"
import { Workspace } from "../../services/Workspace.ts"
import { proposalEvent, settle, settleByHash } from "./proposals.ts"
import { writeCameToNothing } from "./write-outcome.ts"

/** The item's ledger, if AWR writes ledgers of its kind. */
export const writableLedger = ({ sources }: Project, work: Work) =>
  sources.find((source) => source.id === work.source_ref.source_id && isWritable(source))

export interface Intent extends Pick<Proposal, "action" | "work" | "session_id" | "actor" | "reason"> {
  readonly edit: LedgerEdit
  readonly sequel: ReadonlyArray<EventDraft>
}

/** Records the intent to write. Call it in the transaction that checked the preconditions. */
export const propose = Effect.fnUntraced(function* (patch: Patch, intent: Intent) {
  const journal = yield* Journal
  const proposal: Proposal = {
    ...intent,
    id: yield* journal.newId,
    checkout: (yield* Workspace).checkout,
    path: patch.source.path,
    before: patch.before,
    after: patch.after,
    status: "pending",
    created_at: yield* journal.now
  }
  yield* journal.record(proposalEvent(proposal))
  return proposal
})

/** The intent is on record and the outcome is not, so the caller needs the proposal's ID as well as the cause. */
const incomplete = ({ id, path }: Proposal, { message, hint, details }: Io | Storage) =>
  new MutationIncomplete({
    message: `${message} The write to ${path} may have taken effect even so.`,
    hint: `${hint}\nThe next command settles it. Before you repeat this one, see how it ended: awr proposal show ${id}`,
    details: { ...details, proposal_id: id, reason: message, write_outcome: "unknown" }
  })

/** Writes the file and records the outcome. Call it after that transaction has committed, still under the index's lock. */
export const carryOut = Effect.fnUntraced(function* (proposal: Proposal, patch: Patch) {
  if (patch.after !== patch.before) {
    const replaced = yield* Effect.either((yield* Files).replace(proposal.path, patch.text, patch.before))
    if (Either.isLeft(replaced)) {
      // If settling fails too, the next command does it. The cause worth reporting is the first.
      const cause = replaced.left
      const settled = yield* Effect.option(settleByHash(proposal))
      if (Option.isNone(settled)) return yield* cause._tag === "Io" ? incomplete(proposal, cause) : cause
      if (settled.value.proposal.status !== "applied") yield* writeCameToNothing
      return yield* cause
    }
  }
  return yield* Effect.catchAll(settle(proposal, "applied"), (cause) => incomplete(proposal, cause))
}, Effect.uninterruptible)
