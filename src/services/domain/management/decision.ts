// How much coordination a work item needs. The mode changes no permission and no completion rule.
import * as Schema from "effect/Schema"
import type { Execution } from "../journal/executions.ts"
import { Assessment } from "../journal/records.ts"
import { Text, Texts } from "../sources/facts.ts"
import { findingsOf, observedReasons, Signal, signalsOf, WorkObservation } from "./observation.ts"

const Reason = Schema.Struct({
  code: Schema.Literal(
    ...observedReasons,
    "unresolved_dependencies",
    "work_contract_changed",
    "persistent_wait",
    "work_handoff",
    "cross_session_resume",
    "execution_result_requires_query",
    "continuous_management_retained"
  ),
  basis: Schema.Literal("host_assertion", "source", "runtime_record"),
  reference: Schema.String
})
type Reason = typeof Reason.Type

export const ManagementDecision = Schema.Struct({
  mode: Assessment.fields.mode,
  reasons: Schema.Array(Reason),
  unknown_observations: Texts,
  reevaluation_signals: Schema.Array(Signal),
  required_actions: Texts
})
export type ManagementDecision = typeof ManagementDecision.Type

export const Management = Schema.Struct({
  contract_fingerprint: Schema.String,
  /** The recorded observation, as long as it is about the present contract. */
  observation: Schema.NullOr(WorkObservation),
  observation_basis: Schema.NullOr(Schema.Literal("host_assertion")),
  observed_by: Text,
  record_required: Schema.Boolean,
  admission_gaps: Texts,
  decision: ManagementDecision
})
export type Management = typeof Management.Type

export interface ManagementFacts {
  readonly fingerprint: string
  /** The last two assessments, newest first. */
  readonly records: ReadonlyArray<Assessment>
  readonly admissionGaps: ReadonlyArray<string>
  /** What the unmet dependencies are, in words. */
  readonly unresolvedDependencies: ReadonlyArray<string>
  /** The ID of the latest of each, however long ago and however it ended. */
  readonly wait: string | undefined
  readonly handoff: string | undefined
  readonly resume: string | undefined
  /** The IDs of dispatched executions with no final result. */
  readonly unsettledExecutions: ReadonlyArray<string>
  /** One of those that AWR can inspect itself. */
  readonly managedExecution: string | undefined
  /** The session's last compaction left its context too full. That shapes guidance, not the mode. */
  readonly handoffCandidate: boolean
}

const isObservation = Schema.is(WorkObservation)

/** An external run never gets a result in AWR, so only the host can say that it has asked for one. */
export const isVouchedFor = ({ executor, created_at }: Execution, record: Assessment | undefined) =>
  executor === "external" &&
  record !== undefined &&
  record.created_at > created_at &&
  isObservation(record.observation) &&
  record.observation.outcome_known === true

const observationIn = (record: Assessment | undefined, { fingerprint }: ManagementFacts) =>
  record?.contract_fingerprint === fingerprint && isObservation(record.observation) ? record.observation : null

const storedReasons = (facts: ManagementFacts): ReadonlyArray<Reason> => {
  const [last] = facts.records
  const each = (code: Reason["code"], basis: Reason["basis"], ...references: ReadonlyArray<string | undefined>) =>
    references.flatMap((reference) => (reference === undefined ? [] : [{ code, basis, reference }]))
  const changed = last?.contract_fingerprint === facts.fingerprint ? undefined : last?.contract_fingerprint
  return [
    ...each("unresolved_dependencies", "source", ...facts.unresolvedDependencies),
    ...each("work_contract_changed", "source", changed),
    ...each("persistent_wait", "runtime_record", facts.wait),
    ...each("work_handoff", "runtime_record", facts.handoff),
    ...each("cross_session_resume", "runtime_record", facts.resume),
    ...each("execution_result_requires_query", "runtime_record", ...facts.unsettledExecutions),
    // Each record inherits this from the one before, so the last speaks for all of them.
    ...each("continuous_management_retained", "runtime_record", last?.mode === "continuous" ? last.id : undefined)
  ]
}

/** For the contract, responsibility, context, result and retries, in that order. */
const upkeep = {
  always: [
    "keep_contract_current",
    "follow_claim_rules",
    "consume_required_context",
    "preserve_outcome_and_evidence",
    "use_stable_request_keys"
  ],
  continuous: [
    "track_units_and_dependencies",
    "maintain_owners_and_handoffs",
    "checkpoint_at_boundaries",
    "track_open_loops_and_waits",
    "reconcile_before_dispatch"
  ]
}

export const decide = (observation: WorkObservation | null, facts: ManagementFacts): ManagementDecision => {
  const findings = findingsOf(observation)
  const reasons = [
    ...findings
      .filter(({ verdict }) => verdict === "continuous")
      .map(({ trigger, property }): Reason => ({ code: trigger, basis: "host_assertion", reference: property })),
    ...storedReasons(facts)
  ]
  const unknown = findings.filter(({ verdict }) => verdict === "unknown").map(({ property }) => property)
  const mode = reasons.length > 0 ? "continuous" : unknown.length > 0 ? "undetermined" : "lightweight"
  const signals = signalsOf(observation)
  const given = (...codes: ReadonlyArray<Reason["code"]>) => reasons.some(({ code }) => codes.includes(code))
  const due = {
    query_unknown_outcomes: given("query_outcome_before_retry", "execution_result_requires_query"),
    repair_admission_gaps: facts.admissionGaps.length > 0,
    plan_again: given("work_contract_changed", "plan_invalidated", "scope_requires_planning"),
    observe_unknown_properties: mode === "undetermined",
    reassess: signals.length > 0
  }
  return {
    mode,
    reasons,
    unknown_observations: unknown,
    reevaluation_signals: signals,
    required_actions: [
      ...Object.entries(due).flatMap(([action, needed]) => (needed ? [action] : [])),
      ...upkeep.always,
      ...(mode === "continuous" ? upkeep.continuous : [])
    ]
  }
}

export const assess = (facts: ManagementFacts): Management => {
  const [last] = facts.records
  const observation = observationIn(last, facts)
  const decision = decide(observation, facts)
  const unrecorded = ({ code }: Reason) => code !== "continuous_management_retained" && !last?.reasons.includes(code)
  return {
    contract_fingerprint: facts.fingerprint,
    observation,
    observation_basis: observation && "host_assertion",
    observed_by: observation && (last?.agent_id ?? null),
    record_required: observation === null || decision.reasons.some(unrecorded),
    admission_gaps: facts.admissionGaps,
    decision
  }
}

/** Counters only grow, so a signal that two records in a row carry has been answered by the second. */
export const unansweredSignals = (facts: ManagementFacts) => {
  const [latest = [], earlier = []] = facts.records.map((record) => signalsOf(observationIn(record, facts)))
  return latest.filter((signal) => !earlier.includes(signal))
}
