import * as Effect from "effect/Effect"
import type { EventDraft } from "../../services/domain/events.ts"
import type { LedgerEdit } from "../../services/domain/ledger-edit.ts"
import { adapterTraits, type Project } from "../../services/domain/manifest.ts"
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
  sources.find(({ id, adapter }) => id === work.source_ref.source_id && adapterTraits[adapter].writable)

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

/** Writes the file and records the outcome. Call it after that transaction has committed, still under the index's lock. */
export const carryOut = Effect.fnUntraced(function* (proposal: Proposal, patch: Patch) {
  if (patch.after !== patch.before) {
    yield* Effect.tapError((yield* Files).replace(proposal.path, patch.text, patch.before), () =>
      // If the journal fails too, the next command settles it. The cause worth reporting is the first.
      settleByHash(proposal).pipe(
        Effect.tap((settled) => (settled.proposal.status === "applied" ? Effect.void : writeCameToNothing)),
        Effect.ignore
      )
    )
  }
  return yield* settle(proposal, "applied")
}, Effect.uninterruptible)
