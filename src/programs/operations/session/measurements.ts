// What hosts measured of their compactions, as the journal keeps it.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { decodeInput, describeMismatch } from "../../../services/domain/decode.ts"
import { InvalidInput, MutationConflict } from "../../../services/domain/errors.ts"
import { bySession } from "../../../services/domain/events.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import {
  type Compaction,
  CompactionObservation,
  CompactionPolicy,
  outOfOrder,
  usualThreshold
} from "../../../services/domain/hosts/compaction.ts"
import { put, type Session } from "../../../services/domain/records.ts"
import { Journal } from "../../../services/Journal.ts"
import { optional, required } from "../fields.ts"

export const Measurement = Schema.Struct({
  observation: required(CompactionObservation, "What the host measured"),
  policy: optional(CompactionPolicy, "When a fresh conversation is worth proposing")
})

export const latestCompaction = (session: Session) =>
  Effect.flatMap(Journal, (journal) => journal.list("compaction", { session: session.id, limit: 1 })).pipe(
    Effect.map(([latest]) => latest)
  )

export const keepCompaction = (
  session: Session,
  compaction: Compaction,
  event: { id?: string; event_type: string; summary: string }
) =>
  Effect.flatMap(Journal, (journal) =>
    journal.record({ ...bySession(session), ...event, puts: [put("compaction", compaction)] })
  )

export const observe = Effect.fnUntraced(function* (
  session: Session,
  { observation, policy }: typeof Measurement.Type
) {
  const journal = yield* Journal
  const threshold_percent = policy?.post_compaction_threshold_percent ?? usualThreshold
  const [earlier] = yield* journal.list("compaction", { session: session.id, key: observation.compaction_id })
  if (earlier) {
    if (hashOf([earlier.observation, earlier.threshold_percent]) === hashOf([observation, threshold_percent]))
      return earlier
    return yield* new MutationConflict({
      message: `The compaction ${observation.compaction_id} was reported with other values.`,
      hint: "A new compaction needs a new ID."
    })
  }
  yield* outOfOrder(yield* latestCompaction(session), observation) ?? Effect.void
  const compaction = {
    id: yield* journal.newId,
    session_id: session.id,
    observation,
    threshold_percent,
    deferred: false
  }
  yield* keepCompaction(session, compaction, {
    id: compaction.id,
    event_type: "client.compaction_observed",
    summary: `Compaction ${observation.sequence}`
  })
  return compaction
})

export const observeFromHook = Effect.fnUntraced(function* (session: Session, attached: unknown) {
  const measurement = yield* Either.mapLeft(
    decodeInput(Measurement, attached),
    (mismatch) =>
      new InvalidInput({
        message: `In awr_compaction, ${describeMismatch(mismatch)}.`,
        hint: "Correct it, or leave it out."
      })
  )
  yield* (yield* Journal).transact(observe(session, measurement))
})
