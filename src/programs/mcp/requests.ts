// `request_id`: the key under which a write's result is kept, and the tools that look it up.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CallerIdentity } from "../../services/Call.ts"
import { optional, required, upTo, writeFields } from "../../services/domain/fields.ts"
import { hashOf } from "../../services/domain/hash.ts"
import { takeSnapshot } from "../core/project/snapshot.ts"
import { findWrite, refreshAt } from "../core/writes/receipts.ts"
import { type Arguments, defineAdapter } from "./adapters.ts"

/** Whose request IDs these are. One client neither sees nor collides with another's. */
export class ClientName extends Context.Reference<ClientName>()("awr/call/ClientName", {
  defaultValue: (): string => ""
}) {}

const RequestId = upTo(256)
export const requestId = optional(RequestId, "Makes a retry safe: an identical repeat returns the first result")
export const mandatoryRequestId = required(
  RequestId,
  "New for each write; repeat it to retry, and get the first result"
)

const keyOf = Effect.fnUntraced(function* (id: string) {
  const remote = (yield* CallerIdentity).remoteClient
  return `${remote ? "http" : "mcp"}/${encodeURIComponent(remote ?? (yield* ClientName))}/${id}`
})

/** The view is left out, because asking for another view of a result is no new request. */
export const callKey = Effect.fnUntraced(function* (id: string, tool: string, { response_view, ...args }: Arguments) {
  // Two conversations may send the very same words, and one must not be given the other's claim as its own.
  const implied = (args["session"] ?? args["conversation"]) ? null : (yield* CallerIdentity).conversation?.id
  return { key: yield* keyOf(id), content: hashOf([tool, args, implied]) }
})

const lookUp = Effect.fnUntraced(function* (id: string) {
  const output = yield* findWrite(id, yield* keyOf(id))
  return { output, text: () => "" }
})

const subject = { request_id: required(RequestId, "The request_id that the write carried") }

export const getOperation = defineAdapter(Schema.Struct(subject), ({ request_id }) => lookUp(request_id))

export const recoverOperation = defineAdapter(
  Schema.Struct({ ...subject, expected_revision: writeFields.expected_revision }),
  ({ request_id, expected_revision }) =>
    refreshAt(expected_revision, Effect.zipRight(takeSnapshot(), lookUp(request_id)))
)
