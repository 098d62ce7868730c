// `request_id`: the key under which a write's result is kept, and the tools that look it up.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { hashOf } from "../../services/domain/hash.ts"
import { Journal } from "../../services/Journal.ts"
import { Workspace } from "../../services/Workspace.ts"
import { optional, required, upTo, writeFields } from "../operations/fields.ts"
import { takeSnapshot } from "../operations/snapshot.ts"
import { type Arguments, defineAdapter, refreshAt } from "./adapters.ts"

/** Whose request IDs these are. One client neither sees nor collides with another's. */
export class ClientName extends Context.Reference<ClientName>()("awr/ClientName", {
  defaultValue: (): string => ""
}) {}

const RequestId = upTo(256)
export const requestId = optional(RequestId, "Makes a retry safe: an identical repeat returns the first result")

const keyOf = (id: string) => Effect.map(ClientName, (client) => `mcp/${encodeURIComponent(client)}/${id}`)

/** The view is left out, because asking for another view of a result is no new request. */
export const callKey = Effect.fnUntraced(function* (id: string, tool: string, { response_view, ...args }: Arguments) {
  // Two conversations may send the very same words, and one must not be given the other's claim as its own.
  const implied = (args["session"] ?? args["conversation"]) ? null : (yield* Workspace).identity.conversation?.id
  return { key: yield* keyOf(id), content: hashOf([tool, args, implied]) }
})

const outcomes = { applied: "committed", pending: "unknown", failed: "not_applied", conflict: "conflict" } as const

const lookUp = Effect.fnUntraced(function* (request_id: string) {
  const journal = yield* Journal
  const receipt = Option.getOrUndefined(yield* journal.receipt(yield* keyOf(request_id)))
  const head = { ok: true, project_revision: yield* journal.revision, request_id, found: receipt !== undefined }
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
