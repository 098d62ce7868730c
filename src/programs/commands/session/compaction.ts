import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { callerFields, flag, required, Words, writeFields, writtenFields } from "../../../services/domain/fields.ts"
import { CompactionObservation, CompactionState } from "../../../services/domain/hosts/compaction.ts"
import { Text } from "../../../services/domain/sources/facts.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import {
  compactionVerdict,
  deferHandoff,
  latestCompaction,
  Measurement,
  observeCompaction
} from "../../core/conversations/compactions.ts"
import { takeSnapshot } from "../../core/project/snapshot.ts"
import { latestSession } from "../../core/sessions/caller.ts"
import { defineOperation } from "../../runtime/operation.ts"

const Verdict = Schema.Struct({
  ...writtenFields,
  session_id: Schema.String,
  state: CompactionState,
  observation_event_id: Text,
  post_compaction_percent: Schema.NullOr(Schema.Number),
  threshold_percent: Schema.Number,
  observation: Schema.optional(CompactionObservation)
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
  handler: observeCompaction,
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
      ...compactionVerdict(session, latest),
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
  handler: deferHandoff,
  render
})

export const compactionOperations = [observeOperation, inspectOperation, deferOperation]
