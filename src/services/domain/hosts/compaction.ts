// What a host measured of a compaction, and whether that speaks for a fresh conversation.
import * as Schema from "effect/Schema"
import { MutationConflict } from "../errors.ts"
import { SessionId } from "../ids.ts"

const Label = Schema.String.pipe(
  Schema.filter((text) => (text.trim() !== "" && text.length <= 256) || "takes 1 to 256 characters")
)
const Amount = Schema.Number.pipe(Schema.filter((value) => value >= 0 || "cannot be negative"))
const Measured = Schema.optional(Schema.NullOr(Amount))

export const CompactionObservation = Schema.Struct({
  compaction_id: Label,
  sequence: Amount,
  observed_at: Amount,
  trigger: Schema.Literal("automatic", "manual"),
  model: Label,
  source: Label,
  measurement_scope: Schema.Literal("full_request", "history_only", "unknown"),
  measurement_basis: Schema.Literal("host_reported", "estimated", "unknown"),
  before_tokens: Measured,
  after_tokens: Measured,
  context_window_tokens: Measured,
  duration_ms: Measured,
  usage: Schema.optional(
    Schema.NullOr(
      Schema.Struct({
        input_tokens: Measured,
        output_tokens: Measured,
        cached_input_tokens: Measured,
        cost_usd: Measured
      })
    )
  )
})
export type CompactionObservation = typeof CompactionObservation.Type

export const CompactionPolicy = Schema.Struct({
  post_compaction_threshold_percent: Schema.optional(
    Schema.Number.pipe(Schema.filter((it) => (it > 0 && it <= 100) || "must be a percentage"))
  )
})
export const usualThreshold = 50

/** Its ID is that of the event which recorded it. */
export const Compaction = Schema.Struct({
  id: Schema.String,
  session_id: SessionId,
  observation: CompactionObservation,
  threshold_percent: Schema.Number,
  deferred: Schema.Boolean
})
export type Compaction = typeof Compaction.Type

export const CompactionState = Schema.Literal(
  "not_observed",
  "deferred",
  "manual_observation",
  "measurement_missing",
  "handoff_candidate",
  "continue"
)

/** An estimate, or a count of the history alone, says nothing certain about the window. */
export const percentAfter = ({
  measurement_basis,
  measurement_scope,
  after_tokens,
  context_window_tokens
}: CompactionObservation) =>
  measurement_basis === "host_reported" &&
  measurement_scope === "full_request" &&
  typeof after_tokens === "number" &&
  context_window_tokens
    ? (after_tokens * 100) / context_window_tokens
    : null

export const compactionState = (latest: Compaction | undefined): typeof CompactionState.Type => {
  if (!latest) return "not_observed"
  if (latest.deferred) return "deferred"
  if (latest.observation.trigger === "manual") return "manual_observation"
  const percent = percentAfter(latest.observation)
  return percent === null
    ? "measurement_missing"
    : percent >= latest.threshold_percent
      ? "handoff_candidate"
      : "continue"
}

export const outOfOrder = (latest: Compaction | undefined, next: CompactionObservation) =>
  latest && (next.sequence <= latest.observation.sequence || next.observed_at < latest.observation.observed_at)
    ? new MutationConflict({
        message: `The last compaction was number ${latest.observation.sequence}, at ${latest.observation.observed_at}; this one does not follow it.`,
        hint: "Report compactions in order, with a rising sequence and time."
      })
    : undefined
