// The writes that move work on: progress, evidence and completion.
import * as Effect from "effect/Effect"
import type * as Input from "./inputs.ts"
import { requireCapabilities, supportedView } from "./program.ts"
import { WriteReceipt } from "./replies.ts"
import { nonEmpty } from "./requests.ts"
import { standingOf, type Store } from "./state.ts"
import {
  acknowledgedHash,
  activeSession,
  hashOfWrite,
  sendWrite,
  requireNoPendingWrite,
  writeRequest
} from "./writes.ts"

export const recordProgress = Effect.fnUntraced(function* (store: Store, input: typeof Input.Progress.Type) {
  const session = yield* activeSession(store)
  const context_hash = yield* acknowledgedHash(store)
  yield* requireCapabilities("session.checkpoint", "mutation.yaml.record")
  const { digest, next_action } = input
  const loops = { open_loops: nonEmpty(input.open_loops), close_loops: nonEmpty(input.close_loops) }
  const checkpoint = writeRequest("checkpoint", { session, next_action, context_hash, digest, ...loops })
  const saved = store.state.checkpoint === hashOfWrite(checkpoint)
  if (!saved) yield* sendWrite(store, WriteReceipt, checkpoint, input.expected_revision)

  const response_view = yield* supportedView(input.response_view)
  const progress = writeRequest("progress", {
    work: store.state.work,
    session,
    next_action,
    reason: digest,
    response_view,
    checklist: store.state.checklist
  })
  return yield* sendWrite(store, WriteReceipt, progress, saved ? input.expected_revision : undefined)
})

const evidenceWrite = ({ state }: Store, evidence: typeof Input.Json.Type) =>
  writeRequest("evidence", "work_item_key" in evidence ? evidence : { work: state.work, ...evidence })

export const isRecorded = (store: Store, evidence: typeof Input.Json.Type) =>
  store.state.evidence.includes(hashOfWrite(evidenceWrite(store, evidence)))

export const submitEvidence = Effect.fnUntraced(function* (store: Store, input: typeof Input.AddEvidence.Type) {
  yield* activeSession(store)
  yield* requireCapabilities("evidence.read_write")
  return yield* sendWrite(store, WriteReceipt, evidenceWrite(store, input.evidence), input.expected_revision)
})

export const isCompleted = ({ state }: Store) => state.phase === "completed" || state.phase === "finished"

/** Completes the work and ends the session, leaving out whichever has already happened. */
export const finishWorkflow = Effect.fnUntraced(function* (store: Store, input: typeof Input.Finish.Type) {
  yield* requireNoPendingWrite(store)
  const completedBefore = isCompleted(store)
  if (!completedBefore) {
    const session = yield* activeSession(store)
    yield* acknowledgedHash(store)
    yield* requireCapabilities("completion.engineering")
    const { reason, completion } = input
    const response_view = yield* supportedView(input.response_view)
    const { work, checklist } = store.state
    const complete = writeRequest("complete", { work, session, reason, response_view, completion, checklist })
    yield* sendWrite(store, WriteReceipt, complete, input.expected_revision)
  }
  if (store.state.phase === "completed") {
    yield* requireCapabilities()
    const end = writeRequest("end", { session: store.state.session_id ?? undefined })
    yield* sendWrite(store, WriteReceipt, end, completedBefore ? input.expected_revision : undefined)
  }
  return { ...standingOf(store), completion: store.state.completion }
})
