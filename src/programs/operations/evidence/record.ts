import * as Effect from "effect/Effect"
import { MutationConflict } from "../../../services/domain/errors.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { type Evidence, put } from "../../../services/domain/records.ts"
import { Journal } from "../../../services/Journal.ts"

/** Evidence is append-only: its key gives the same record back, or refuses another. */
export const recordEvidence = Effect.fnUntraced(function* (content: Omit<Evidence, "id" | "created_at">) {
  const journal = yield* Journal
  const [earlier] = yield* journal.list("evidence", { key: content.external_key })
  if (earlier) {
    if (hashOf({ ...earlier, ...content }) === hashOf(earlier)) return earlier
    return yield* new MutationConflict({
      message: `The evidence key ${content.external_key} is taken, and evidence is never changed.`,
      hint: "Record it under a new key."
    })
  }
  const evidence: Evidence = { ...content, id: yield* journal.newId, created_at: yield* journal.now }
  yield* journal.record({
    work: evidence.work,
    branch_id: evidence.branch_id,
    event_type: "evidence.recorded",
    summary: evidence.summary,
    payload: { evidence_id: evidence.id },
    puts: [put("evidence", evidence)]
  })
  return evidence
})

/** By key or by ID. */
export const evidenceNamed = Effect.fnUntraced(function* (name: string) {
  const journal = yield* Journal
  const [byKey] = yield* journal.list("evidence", { key: name })
  return byKey ?? (yield* journal.list("evidence", { ids: [name] }))[0]
})
