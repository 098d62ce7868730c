import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { MutationConflict } from "../../../services/domain/errors.ts"
import { Text } from "../../../services/domain/facts.ts"
import {
  type Compaction,
  CompactionObservation,
  CompactionState,
  compactionState,
  percentAfter,
  usualThreshold
} from "../../../services/domain/hosts/compaction.ts"
import { type Session } from "../../../services/domain/records.ts"
import { Journal } from "../../../services/Journal.ts"
import { actingSession, latestSession } from "../caller.ts"
import { commit } from "../commit.ts"
import { callerFields, flag, required, Words, writeFields, writtenFields } from "../fields.ts"
import { defineOperation } from "../operation.ts"
import { takeSnapshot } from "../snapshot.ts"
import { lines, next } from "../text.ts"
import { keepCompaction, latestCompaction, Measurement, observe } from "./measurements.ts"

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
          yield* keepCompaction(session, deferred, {
            event_type: "client.handoff_deferred",
            summary: "A fresh conversation was put off"
          })
        return verdictOn(session, deferred)
      })
    ),
  render
})

export const compactionOperations = [observeOperation, inspectOperation, deferOperation]
