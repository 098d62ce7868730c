// Calls that carry a key of their own, as MCP's request_id is.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { RevisionConflict } from "../../../services/domain/errors.ts"
import { asStep, CallKey, commit, firstAnswer, sideSteps, stepKey } from "./commit.ts"

/** An everyday write may commit several times, and adds to its result afterwards. So that result is kept apart. */
export const keepingResult = Effect.fnUntraced(function* <Output extends object, E, R>(
  write: Effect.Effect<Output, E, R>
) {
  const call = yield* CallKey
  if (!call) return yield* write
  // First, so that an uninitialized folder gets no journal.
  yield* (yield* SourceIndex).project
  const journal = yield* Journal
  const first = firstAnswer<Output>([call])
  const earlier = yield* first
  if (earlier) return earlier
  const result = yield* asStep("decision", write)
  const keep = Effect.as(journal.keepReceipt({ ...call, result, proposal_id: null }), result)
  // The write stands, and its decision has a receipt, so failing to keep this one is no failure of the call.
  return yield* journal
    .transact(Effect.flatMap(first, (rival) => (rival ? Effect.succeed(rival) : keep)))
    .pipe(Effect.catchTag("Storage", () => Effect.succeed(result)))
})

const outcomes = { applied: "committed", pending: "unknown", failed: "not_applied", conflict: "conflict" } as const

/** What became of the write whose receipt has this key. */
export const findWrite = Effect.fnUntraced(function* (request_id: string, key: string) {
  const journal = yield* Journal
  const decision = stepKey("decision", key)
  const kept = (keys: ReadonlyArray<string>) =>
    Effect.map(
      Effect.forEach(keys, (it) => journal.receipt(it)),
      Option.firstSomeOf
    )
  const receipt = Option.getOrUndefined(yield* kept([key, decision]))
  const head = { ok: true, project_revision: yield* journal.revision, request_id, found: receipt !== undefined }
  if (!receipt && Option.isSome(yield* kept(sideSteps.map((step) => stepKey(step, decision))))) {
    const next_action = "Part of it took effect. Repeat the call with the same request_id; no step is done twice."
    return { ...head, found: true, write_outcome: outcomes.pending, result: null, next_action }
  }
  if (!receipt) return { ...head, write_outcome: "not_recorded", result: null }
  if (receipt.proposal_id === null) return { ...head, write_outcome: outcomes.applied, result: receipt.result }

  const proposal = Option.getOrUndefined(yield* journal.get("proposal", receipt.proposal_id))
  return {
    ...head,
    write_outcome: outcomes[proposal?.status ?? "pending"],
    result: proposal?.status === "applied" ? Object.assign({}, receipt.result, { proposal }) : null,
    proposal_id: receipt.proposal_id,
    ...(proposal?.status === "pending" && {
      next_action: `Call awr_operation_recover in the checkout that began it: ${proposal.checkout}`
    })
  }
})

/** A refresh moves the revision itself, so unlike in other writes the comparison comes before it. */
export const refreshAt = <A, E, R>(expected: number, refresh: Effect.Effect<A, E, R>) =>
  Effect.flatMap(SourceIndex, (index) =>
    index.exclusively(
      Effect.gen(function* () {
        const journal = yield* Journal
        const call = yield* CallKey
        const isRepeat = call !== undefined && Option.isSome(yield* journal.receipt(call.key))
        const actual = yield* journal.revision
        return yield* isRepeat || actual === expected ? refresh : new RevisionConflict({ expected, actual })
      })
    )
  )

/** The commit records nothing. It keeps the receipt, or gives the one that was kept. */
export const reindexAt = <Output extends object, E, R>(expected: number, reindex: Effect.Effect<Output, E, R>) =>
  refreshAt(
    expected,
    Effect.flatMap(reindex, (output) =>
      commit({ name: "source reindex", input: {}, despiteFaults: true }, () => Effect.succeed(output))
    )
  )
