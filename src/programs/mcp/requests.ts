// `request_id`: the key under which a write's result is kept, and the tools that look it up.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { hashOf } from "../../services/domain/hash.ts"
import { Journal } from "../../services/Journal.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"
import { Workspace } from "../../services/Workspace.ts"
import { RemoteClient } from "../operations/caller.ts"
import { asStep, CallKey, firstAnswer, sideSteps, stepKey } from "../operations/commit.ts"
import { optional, required, upTo, writeFields } from "../operations/fields.ts"
import { takeSnapshot } from "../operations/snapshot.ts"
import { type Arguments, defineAdapter, refreshAt } from "./adapters.ts"

/** Whose request IDs these are. One client neither sees nor collides with another's. */
export class ClientName extends Context.Reference<ClientName>()("awr/ClientName", {
  defaultValue: (): string => ""
}) {}

const RequestId = upTo(256)
export const requestId = optional(RequestId, "Makes a retry safe: an identical repeat returns the first result")
export const mandatoryRequestId = required(
  RequestId,
  "New for each write; repeat it to retry, and get the first result"
)

const keyOf = Effect.fnUntraced(function* (id: string) {
  const remote = yield* RemoteClient
  return `${remote ? "http" : "mcp"}/${encodeURIComponent(remote ?? (yield* ClientName))}/${id}`
})

/** The view is left out, because asking for another view of a result is no new request. */
export const callKey = Effect.fnUntraced(function* (id: string, tool: string, { response_view, ...args }: Arguments) {
  // Two conversations may send the very same words, and one must not be given the other's claim as its own.
  const implied = (args["session"] ?? args["conversation"]) ? null : (yield* Workspace).identity.conversation?.id
  return { key: yield* keyOf(id), content: hashOf([tool, args, implied]) }
})

/** An everyday write may commit several times, and adds to its result afterwards. So that result is kept apart. */
export const keepingResult = Effect.fnUntraced(function* <E, R>(write: Effect.Effect<object, E, R>) {
  const call = yield* CallKey
  if (!call) return yield* write
  // First, so that an uninitialized folder gets no journal.
  yield* (yield* SourceIndex).project
  const journal = yield* Journal
  const first = Effect.map(firstAnswer([call]), (kept) => (kept === undefined ? undefined : Object.assign({}, kept)))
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

const lookUp = Effect.fnUntraced(function* (request_id: string) {
  const journal = yield* Journal
  const key = yield* keyOf(request_id)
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

const subject = { request_id: required(RequestId, "The request_id that the write carried") }

export const getOperation = defineAdapter(subject, ({ request_id }) => lookUp(request_id))

export const recoverOperation = defineAdapter(
  { ...subject, expected_revision: writeFields.expected_revision },
  ({ request_id, expected_revision }) =>
    refreshAt(expected_revision, Effect.zipRight(takeSnapshot(), lookUp(request_id)))
)
