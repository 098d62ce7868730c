// What a host says about its work. A property that is left out or null is unknown, never safe.
import * as Schema from "effect/Schema"
import { upTo } from "../fields.ts"

const count = (least: number) => Schema.Int.pipe(Schema.greaterThanOrEqualTo(least))

const maybe = <A>(schema: Schema.Schema<A>, description: string) =>
  Schema.optional(Schema.NullOr(schema)).annotations({ description })

export const WorkObservation = Schema.Struct({
  observed_at: count(0).annotations({ description: "When this was observed, in milliseconds since 1970" }),
  note: upTo(4096).annotations({ description: "What the scope is and why these values hold" }),
  single_outcome: maybe(Schema.Boolean, "The work has one result that makes sense alone"),
  bounded_scope: maybe(Schema.Boolean, "Its limits and its test of completion are known"),
  single_executor: maybe(Schema.Boolean, "One agent does all of it"),
  no_deferred_wait: maybe(Schema.Boolean, "It need not outlast a wait for a person, a system or a later session"),
  independently_schedulable_units: maybe(count(1), "How many parts have a result and dependencies of their own"),
  plan_valid: maybe(Schema.Boolean, "The plan for doing and verifying it still holds"),
  outcome_known: maybe(Schema.Boolean, "The result of every action that was set off is known"),
  active_elapsed_ms: maybe(count(0), "Time spent working on it, without waits"),
  completed_rework_cycles: maybe(count(0), "How often it was verified, reworked and verified again")
})
export type WorkObservation = typeof WorkObservation.Type

/** Each property, and the reason for continuous management when it does not hold. */
const triggers = [
  ["single_outcome", "multiple_outcomes"],
  ["bounded_scope", "scope_requires_planning"],
  ["single_executor", "handoff_or_collaboration"],
  ["no_deferred_wait", "deferred_wait"],
  ["independently_schedulable_units", "independent_work_units"],
  ["plan_valid", "plan_invalidated"],
  ["outcome_known", "query_outcome_before_retry"]
] as const

export const observedReasons = triggers.map(([, code]) => code)

export const PropertyFinding = Schema.Struct({
  property: Schema.String,
  value: Schema.NullOr(Schema.Union(Schema.Boolean, Schema.Number)),
  verdict: Schema.Literal("unknown", "lightweight", "continuous"),
  trigger: Schema.Literal(...observedReasons)
})
export type PropertyFinding = typeof PropertyFinding.Type

export const findingsOf = (observation: WorkObservation | null) =>
  triggers.map(([property, trigger]): PropertyFinding => {
    const value = observation?.[property] ?? null
    const verdict = value === null ? "unknown" : value === true || value === 1 ? "lightweight" : "continuous"
    return { property, value, verdict, trigger }
  })

const thresholds = [
  ["active_elapsed_ms", 30 * 60_000, "active_time_threshold"],
  ["completed_rework_cycles", 3, "rework_cycle_threshold"]
] as const

export const Signal = Schema.Literal(...thresholds.map(([, , signal]) => signal))

/** Only the host's own counters count: the age of a session includes its waits. */
export const signalsOf = (observation: WorkObservation | null) =>
  thresholds.filter(([counter, least]) => (observation?.[counter] ?? 0) >= least).map(([, , signal]) => signal)
