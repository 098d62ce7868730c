import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { decodeInput, describeMismatch } from "../../../services/domain/decode.ts"
import { InvalidInput, MutationConflict } from "../../../services/domain/errors.ts"
import { bySession } from "../../../services/domain/events.ts"
import { Text } from "../../../services/domain/facts.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import {
  type Compaction,
  CompactionObservation,
  CompactionPolicy,
  CompactionState,
  compactionState,
  outOfOrder,
  percentAfter,
  usualThreshold
} from "../../../services/domain/hosts/compaction.ts"
import { put, type Session } from "../../../services/domain/records.ts"
import { Journal } from "../../../services/Journal.ts"
import { actingSession, latestSession } from "../caller.ts"
import { commit } from "../commit.ts"
import { callerFields, flag, optional, required, Words, writeFields, writtenFields } from "../fields.ts"
import { defineOperation } from "../operation.ts"
import { takeSnapshot } from "../snapshot.ts"
import { lines, next } from "../text.ts"

const Measurement = Schema.Struct({
  observation: required(CompactionObservation, "What the host measured"),
  policy: optional(CompactionPolicy, "When a fresh conversation is worth proposing")
})

const Verdict = Schema.Struct({
  ...writtenFields,
  session_id: Schema.String,
  state: CompactionState,
  observation_event_id: Text,
  post_compaction_percent: Schema.NullOr(Schema.Number),
  threshold_percent: Schema.Number,
  observation: Schema.optional(CompactionObservation)
})

const verdictOn = ({ id }: Session, latest: Compaction | undefined) => ({
  session_id: id,
  state: compactionState(latest),
  observation_event_id: latest?.id ?? null,
  post_compaction_percent: latest ? percentAfter(latest.observation) : null,
  threshold_percent: latest?.threshold_percent ?? usualThreshold
})

export const latestCompaction = (session: Session) =>
  Effect.flatMap(Journal, (journal) => journal.list("compaction", { session: session.id, limit: 1 })).pipe(
    Effect.map(([latest]) => latest)
  )

const keep = (session: Session, compaction: Compaction, event: { id?: string; event_type: string; summary: string }) =>
  Effect.flatMap(Journal, (journal) =>
    journal.record({ ...bySession(session), ...event, puts: [put("compaction", compaction)] })
  )

const observe = Effect.fnUntraced(function* (session: Session, { observation, policy }: typeof Measurement.Type) {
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
  yield* keep(session, compaction, {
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

const render = ({ state, post_compaction_percent: percent }: typeof Verdict.Type) =>
  lines(
    `Compaction: ${state}${percent === null ? "" : `, with ${Math.round(percent)}% of the window in use after it`}`,
    next(state === "handoff_candidate" ? "ask the user whether to go on in a fresh conversation" : "carry on")
  )

const observeOperation = defineOperation({
  name: "session compaction observe",
  description: "Record what a host measured of a finished compaction",
  cli: { inputFile: {}, example: "awr session compaction observe --input compaction.json" },
  input: Schema.Struct({ ...Measurement.fields, ...callerFields, ...writeFields }),
  output: Verdict,
  handler: Effect.fnUntraced(function* (input) {
    const { expected_revision, ...unpinned } = input
    yield* takeSnapshot({ cached: true })
    // A retry's revision was outdated by its own success.
    const known = { session: (yield* latestSession(input)).id, key: input.observation.compaction_id }
    const isRetry = (yield* (yield* Journal).count("compaction", known)) > 0
    return yield* commit(
      { name: "session compaction observe", input: isRetry ? unpinned : input, despiteFaults: true },
      () =>
        Effect.flatMap(actingSession(input), (session) =>
          Effect.map(observe(session, input), (it) => verdictOn(session, it))
        )
    )
  }),
  render
})

const inspectOperation = defineOperation({
  name: "session compaction inspect",
  description: "Say whether the last compaction speaks for a fresh conversation",
  cli: { example: "awr session compaction inspect --session ID" },
  input: Schema.Struct({ ...callerFields, include_observation: flag("Include the measurement") }),
  output: Verdict,
  handler: Effect.fnUntraced(function* (input) {
    const { revision } = yield* takeSnapshot()
    const session = yield* latestSession(input)
    const latest = yield* latestCompaction(session)
    return {
      ok: true,
      project_revision: revision,
      ...verdictOn(session, latest),
      observation: input.include_observation ? latest?.observation : undefined
    }
  }),
  render
})

const deferOperation = defineOperation({
  name: "session compaction defer",
  description: "Put off a fresh conversation until the next compaction",
  cli: { example: "awr session compaction defer --session ID --observation-event-id ID --expected-revision 12" },
  input: Schema.Struct({
    observation_event_id: required(Words, "The latest observation's event"),
    ...callerFields,
    ...writeFields
  }),
  output: Verdict,
  handler: (input) =>
    commit({ name: "session compaction defer", input, despiteFaults: true }, () =>
      Effect.gen(function* () {
        const session = yield* actingSession(input)
        const latest = yield* latestCompaction(session)
        if (latest?.id !== input.observation_event_id) {
          return yield* new MutationConflict({
            message: "That is not the session's latest compaction.",
            hint: "See it: awr session compaction inspect"
          })
        }
        const deferred = { ...latest, deferred: true }
        if (!latest.deferred)
          yield* keep(session, deferred, {
            event_type: "client.handoff_deferred",
            summary: "A fresh conversation was put off"
          })
        return verdictOn(session, deferred)
      })
    ),
  render
})

export const compactionOperations = [observeOperation, inspectOperation, deferOperation]
