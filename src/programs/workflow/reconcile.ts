// Finds out what became of a write whose response was lost. It runs nothing and repeats nothing.
import * as Effect from "effect/Effect"
import type { AwrError, ErrorCode } from "../../services/domain/errors.ts"
import { hashOf } from "../../services/domain/hash.ts"
import type { Json } from "./api.ts"
import { callProgram, hasCode } from "./program.ts"
import { EvidenceShown, WorkShown, WriteReceipt } from "./replies.ts"
import { readSavedRequest, request } from "./requests.ts"
import { findRun, inspectRun } from "./runs.ts"
import { standingOf, type Store } from "./state.ts"
import { operationOfStep, saveAppliedWrite, withRequestKey } from "./writes.ts"

const undefinedOn = <A, R>(code: ErrorCode, query: Effect.Effect<A, AwrError, R>) =>
  Effect.catchIf(query, hasCode(code), () => Effect.succeed(undefined))

const bindingFields = ["external_key", "locator", "sha256", "source_sha", "command", "scope", "verified_at", "level"]

const findEvidence = Effect.fnUntraced(function* (sent: Json) {
  const query = request("evidence show", { id: String(sent["external_key"]) })
  const shown = yield* undefinedOn("NotFound", callProgram(EvidenceShown, query))
  const binding = (evidence: Json) =>
    hashOf([evidence["work"] ?? evidence["work_item_key"], ...bindingFields.map((field) => evidence[field] ?? null)])
  // A record under that key with another binding is somebody else's, so this write was refused.
  return shown && binding(shown.evidence) === binding(sent) ? shown : undefined
})

/** Clears the pending write, and says whether it took effect. */
const resolvePending = Effect.fnUntraced(function* (store: Store, pending: NonNullable<Store["state"]["pending"]>) {
  if (pending.step === "dispatch") {
    const seen = yield* undefinedOn("NotFound", inspectRun(store, yield* findRun(store, pending.key)))
    yield* store.save({ pending: null })
    return seen !== undefined
  }
  const write = { step: pending.step, ...readSavedRequest(operationOfStep[pending.step], pending) }
  // A keyed request is answered from its receipt before its revision is checked, and no project is at this one.
  const repeat = withRequestKey(store.state, write, Number.MAX_SAFE_INTEGER)
  const receipt = yield* write.step === "evidence"
    ? findEvidence(write.input)
    : undefinedOn("RevisionConflict", callProgram(WriteReceipt, repeat))
  yield* receipt ? saveAppliedWrite(store, write, receipt) : store.save({ pending: null })
  return receipt !== undefined
})

export const reconcile = Effect.fnUntraced(function* (store: Store) {
  const { pending, work } = store.state
  const recovered = pending && { step: pending.step, applied: yield* resolvePending(store, pending) }
  const shown = yield* callProgram(WorkShown, request("work show", { work }))
  yield* store.save({ revision: shown.project_revision })
  return { ...standingOf(store), recovered }
})
