// The writes that move work on: progress, evidence and completion.
import * as Effect from "effect/Effect"
import type * as Input from "./inputs.ts"
import { flags, negotiate, viewFlags } from "./program.ts"
import { Revised } from "./replies.ts"
import { standingOf, type Store, type Write } from "./state.ts"
import { acknowledgedHash, acting, contentOf, send, settled } from "./writes.ts"

export const progress = Effect.fnUntraced(function* (store: Store, input: typeof Input.Progress.Type) {
  const session = yield* acting(store)
  const hash = yield* acknowledgedHash(store)
  yield* negotiate("session.checkpoint", "mutation.yaml.record")
  const { digest, open_loops, close_loops } = input
  const onward = [...session, ...flags({ "next-action": input.next_action })]
  const notes = flags({ "context-hash": hash, digest, "open-loop": open_loops, "close-loop": close_loops })

  const checkpoint: Write = { step: "checkpoint", args: ["session", "checkpoint", ...onward, ...notes] }
  const saved = store.state.checkpoint === contentOf(checkpoint)
  if (!saved) yield* send(store, Revised, checkpoint, input.expected_revision)

  const view = yield* viewFlags(input.response_view)
  const args = ["work", "progress", store.state.work, ...onward, ...flags({ reason: digest }), ...view]
  return yield* send(store, Revised, { step: "progress", args }, saved ? input.expected_revision : undefined)
})

const evidenceWrite = ({ state }: Store, evidence: typeof Input.Json.Type): Write => ({
  step: "evidence",
  args: ["evidence", "add"],
  input: "work_item_key" in evidence ? evidence : { work: state.work, ...evidence }
})

export const isRecorded = (store: Store, evidence: typeof Input.Json.Type) =>
  store.state.evidence.includes(contentOf(evidenceWrite(store, evidence)))

export const evidence = Effect.fnUntraced(function* (store: Store, input: typeof Input.Evidence.Type) {
  yield* acting(store)
  yield* negotiate("evidence.read_write")
  return yield* send(store, Revised, evidenceWrite(store, input.evidence), input.expected_revision)
})

export const isCompleted = ({ state }: Store) => state.phase === "completed" || state.phase === "finished"

/** Completes the work and ends the session, leaving out whichever has already happened. */
export const finish = Effect.fnUntraced(function* (store: Store, input: typeof Input.Finish.Type) {
  yield* settled(store)
  const completedBefore = isCompleted(store)
  if (!completedBefore) {
    const session = yield* acting(store)
    yield* acknowledgedHash(store)
    yield* negotiate("completion.engineering")
    const view = yield* viewFlags(input.response_view)
    const args = ["work", "complete", store.state.work, ...session, ...flags({ reason: input.reason }), ...view]
    yield* send(store, Revised, { step: "complete", args, input: input.completion }, input.expected_revision)
  }
  if (store.state.phase === "completed") {
    yield* negotiate()
    const args = ["session", "end", ...flags({ session: store.state.session_id ?? undefined })]
    yield* send(store, Revised, { step: "end", args }, completedBefore ? input.expected_revision : undefined)
  }
  return { ...standingOf(store), completion: store.state.completion }
})
