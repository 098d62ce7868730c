// The path of every write: lock, look up the receipt, refresh, check the revision, decide, record.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Journal, type Receipt } from "../../../services/Journal.ts"
import { type Patch, SourceIndex } from "../../../services/SourceIndex.ts"
import { MutationConflict, MutationIncomplete, RevisionConflict } from "../../../services/domain/errors.ts"
import { writtenFields } from "../../../services/domain/fields.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { JournalEvent } from "../../../services/domain/journal/events.ts"
import { Proposal } from "../../../services/domain/journal/records.ts"
import { isOvertaken } from "../../../services/domain/planning/overtaken.ts"
import { isFollowingDue } from "../project/identity.ts"
import { overlayStamp, queryResult, type Snapshot, takeSnapshot, unreadableSource } from "../project/snapshot.ts"
import { writeMayApply } from "./outcome.ts"
import { applyProposal, recordProposal, type WriteIntent } from "./proposals.ts"

type RequestKey = Pick<Receipt, "key" | "content">

/** A key that the program gives the whole call, as MCP does with `request_id`. */
export class CallKey extends Context.Reference<CallKey>()("awr/call/CallKey", {
  defaultValue: (): RequestKey | undefined => undefined
}) {}

/** The commits that a call may make beside its deciding one. */
export const sideSteps = ["filing", "revival", "marking"] as const
type Step = "decision" | (typeof sideSteps)[number]

export const stepKey = (step: Step, key: string) => `${step}/${key}`

/** Gives a commit a receipt of its own, so that a repeat of the call skips just the steps that took effect. */
export const asStep = <A, E, R>(step: Step, effect: Effect.Effect<A, E, R>) =>
  Effect.flatMap(CallKey, (call) =>
    Effect.provideService(effect, CallKey, call && { ...call, key: stepKey(step, call.key) })
  )

/** What a script may add to any write. */
export interface WriteInput {
  readonly expected_revision?: number
  readonly request_key?: string
  readonly expected_preview?: string
  readonly response_view?: string
}

export interface WriteRequest {
  /** The operation's name. */
  readonly name: string
  /** All of it counts towards whether a retry is the same request. */
  readonly input: object & WriteInput
  /** For a write that rests on no source, and so may go ahead while one is unreadable. */
  readonly despiteFaults?: true
}

const keysOf = Effect.fnUntraced(function* ({ name, input }: WriteRequest) {
  // A retry may bring a newer revision, preview or view, and still be the same request.
  const { request_key, expected_revision, expected_preview, response_view, ...content } = input
  const own = request_key === undefined ? undefined : { key: `key/${request_key}`, content: hashOf([name, content]) }
  return [yield* CallKey, own].filter((key) => key !== undefined)
})

/** The first answer to this request, if it took effect. Pending writes must have been settled. */
export const firstAnswer = <Output>(keys: ReadonlyArray<RequestKey>) =>
  Effect.gen(function* () {
    const journal = yield* Journal
    for (const { key, content } of keys) {
      const receipt = Option.getOrUndefined(yield* journal.receipt(key))
      if (!receipt) continue
      if (receipt.content !== content) {
        return yield* new MutationConflict({
          message: "That request key was already used for a different request. Nothing was written.",
          hint: "Give the new request a new key."
        })
      }
      // The content is the same, so this very operation wrote the result.
      const result = receipt.result as Output
      if (receipt.proposal_id === null) return result
      const proposal = Option.getOrUndefined(yield* journal.get("proposal", receipt.proposal_id))
      if (proposal?.status === "applied") return { ...result, proposal }
      if (proposal?.status === "pending") {
        const reason = `That request is unfinished in ${proposal.checkout}, so its outcome is unknown.`
        return yield* new MutationIncomplete({
          message: reason,
          hint: "Run any awr command in that checkout to settle it, then repeat this one.",
          details: { write_outcome: "unknown", proposal_id: proposal.id, reason }
        })
      }
    }
    return undefined
  })

export interface WritePlan<Result> {
  readonly result: Result
  readonly write?: { readonly patch: Patch; readonly intent: WriteIntent }
}

/** What the output of a ledger write begins with. Both are null when no file was written. */
export const rewrittenFields = {
  ...writtenFields,
  proposal: Schema.NullOr(Proposal),
  event: Schema.NullOr(JournalEvent)
}

type Written<Result> = Result & Schema.Struct.Type<typeof writtenFields>

const run = Effect.fnUntraced(function* <Result extends object, E, R>(
  request: WriteRequest,
  decide: (snapshot: Snapshot) => Effect.Effect<WritePlan<Result>, E, R>
) {
  const journal = yield* Journal
  const keys = yield* keysOf(request)
  const keep = (result: unknown, proposal_id: string | null) =>
    Effect.forEach(keys, (key) => journal.keepReceipt({ ...key, result, proposal_id }))

  const [before, refreshed] = yield* journal.atOneMoment(Effect.all([journal.revision, takeSnapshot()]))
  const decided = yield* journal.transact(
    Effect.gen(function* () {
      // Receipt first: a retry's revision was outdated by its own success.
      const earlier = yield* firstAnswer<Written<Result>>(keys)
      if (earlier !== undefined) return { output: earlier }

      // Another checkout may have taken or completed work between the refresh and this transaction.
      const isOutdated =
        refreshed.stamp !== (yield* overlayStamp) ||
        (refreshed.isShared && refreshed.revision !== (yield* journal.revision) && (yield* isFollowingDue(true)))
      const snapshot = isOutdated ? yield* takeSnapshot() : refreshed
      if (!request.despiteFaults) yield* unreadableSource(queryResult(snapshot)) ?? Effect.void
      const { expected_revision: expected } = request.input
      const actual = yield* journal.revision
      if (expected !== undefined && (expected !== before || expected !== actual)) {
        return yield* new RevisionConflict({ expected, actual })
      }

      const { result, write } = yield* decide(snapshot)
      const proposal = write && (yield* recordProposal(write.patch, write.intent))
      const output: Written<Result> = { ok: true, ...result, project_revision: yield* journal.revision }
      yield* keep(output, proposal?.id ?? null)
      yield* writeMayApply
      return { output, stamp: snapshot.stamp, pending: write && proposal && { proposal, patch: write.patch } }
    })
  )
  if (!decided.pending) {
    // Leaves the index current for readers that may not write it.
    if (decided.stamp !== undefined && decided.stamp !== (yield* journal.atOneMoment(overlayStamp)))
      yield* takeSnapshot()
    return decided.output
  }

  const { proposal, events, unwritten } = yield* applyProposal(decided.pending.proposal, decided.pending.patch)
  const { revision } = yield* takeSnapshot()
  const output: Written<Result> = {
    ...decided.output,
    ...unwritten,
    proposal,
    event: events[0] ?? null,
    project_revision: revision
  }
  if (keys.length > 0) yield* journal.transact(keep(output, null))
  return output
})

/** A write that may patch a ledger. `decide` runs in one journal transaction, under the index's lock. */
export const commitToLedger = <Result extends object, E, R>(
  request: WriteRequest,
  decide: (snapshot: Snapshot) => Effect.Effect<WritePlan<Result>, E, R>
) => {
  const unwritten: Omit<Schema.Struct.Type<typeof rewrittenFields>, keyof typeof writtenFields> = {
    proposal: null,
    event: null
  }
  const planned = (snapshot: Snapshot) =>
    Effect.map(decide(snapshot), ({ result, write }) => ({ result: { ...result, ...unwritten }, write }))
  return Effect.flatMap(SourceIndex, (index) =>
    index.exclusively(Effect.retry(run(request, planned), { while: isOvertaken, times: 10 }))
  )
}

/** A write to the journal alone. */
export const commit = <Result extends object, E, R>(
  request: WriteRequest,
  decide: (snapshot: Snapshot) => Effect.Effect<Result, E, R>
) =>
  Effect.flatMap(SourceIndex, (index) =>
    index.exclusively(run(request, (snapshot) => Effect.map(decide(snapshot), (result) => ({ result }))))
  )
