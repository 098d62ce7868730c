// What the source files state, in one shape for every format.
import * as Schema from "effect/Schema"

export const Text = Schema.NullOr(Schema.String)
export const Texts = Schema.Array(Schema.String)

export const Sha = Schema.String.pipe(
  Schema.filter((sha) => /^([0-9a-f]{40}|[0-9a-f]{64})$/i.test(sha) || "must be a full SHA of 40 or 64 hex digits")
)

export const WorkStatus = Schema.Literal(
  "draft",
  "planned",
  "ready",
  "claimed",
  "in_progress",
  "blocked",
  "completed",
  "cancelled",
  "unknown"
)
export type WorkStatus = typeof WorkStatus.Type

/** In ascending order. */
export const RankedLevel = Schema.Literal(
  "designed",
  "implemented",
  "locally_verified",
  "real_environment_validated",
  "release_candidate",
  "released"
)
export type RankedLevel = typeof RankedLevel.Type
export const EvidenceLevel = Schema.Literal(...RankedLevel.literals, "unknown")
export type EvidenceLevel = typeof EvidenceLevel.Type

/** Where a fact stands in its source. Lines count from 1; `file` is set when the source is a folder. */
export const Place = Schema.Struct({
  file: Schema.optional(Schema.String),
  pointer: Schema.String,
  start_line: Schema.Number,
  end_line: Schema.Number
})
export type Place = typeof Place.Type

const named = { external_key: Schema.String, title: Schema.String, place: Place }

export const WorkFact = Schema.Struct({
  ...named,
  status: WorkStatus,
  raw_status: Text,
  kind: Text,
  owner: Text,
  priority: Text,
  score: Schema.NullOr(Schema.Number),
  milestone: Text,
  /** The heading or group that the item stands under. */
  section: Text,
  parent: Text,
  summary: Text,
  next_action: Text,
  blocker: Text,
  acceptance: Texts,
  tags: Texts,
  paths: Texts,
  goals: Texts,
  required: Schema.Boolean,
  archived: Schema.Boolean,
  depends_on: Schema.Array(Schema.Struct({ key: Schema.String, required: Schema.Boolean })),
  evidence: Schema.Array(Schema.Struct({ locator: Schema.String, summary: Text })),
  evidence_level: Schema.NullOr(EvidenceLevel),
  /** Written by AWR when work closes under the ordinary policy. */
  ordinary_completion: Schema.NullOr(Schema.Record({ key: Schema.String, value: Schema.Unknown })),
  /** In a list that is worked in order: it is offered once the lower steps of its file are closed. */
  step: Schema.optional(Schema.Number),
  /** Its key is an `awr:id`, which stays with it through any retitling. */
  trusted_id: Schema.optional(Schema.Literal(true)),
  /** It is not offered before this time, in Unix milliseconds. */
  not_before: Schema.optional(Schema.Number),
  /** Its text may hold a secret, so only its key, place and status are given. */
  withheld: Schema.optional(Schema.Literal(true)),
  /** Its tool is working on something else, so it is offered after all other work. */
  sidelined: Schema.optional(Schema.Literal(true))
})
export type WorkFact = typeof WorkFact.Type

export const GoalFact = Schema.Struct({
  ...named,
  status: Text,
  priority: Text,
  summary: Text,
  success_criteria: Texts
})
export type GoalFact = typeof GoalFact.Type

/** A heading section of a plan, or a ledger's milestone (`kind: "milestone"`). */
export const PlanFact = Schema.Struct({ ...named, kind: Text, status: Text, summary: Text, acceptance: Texts })
export type PlanFact = typeof PlanFact.Type

/** The key of the plan that holds the criteria of a whole Markdown list, or of one of its sections. */
export const sharedCriteriaKey = (path: string, section?: string | null) =>
  `${path}#criteria${section ? `/${section}` : ""}`

export const Severity = Schema.Literal("hard", "soft", "info")
export const ScopeType = Schema.Literal("project", "path", "tag", "work_item", "agent")

export const RuleFact = Schema.Struct({
  ...named,
  /** The section's body as written, without its heading. */
  text: Schema.String,
  severity: Schema.NullOr(Severity),
  scope: Schema.NullOr(Schema.Struct({ type: ScopeType, value: Schema.String })),
  /** The attributes that are missing: `severity`, `scope` or `value`. */
  unresolved: Texts
})
export type RuleFact = typeof RuleFact.Type

export const DecisionStatus = Schema.Literal("proposed", "accepted", "superseded", "deprecated", "rejected", "unknown")
export type DecisionStatus = typeof DecisionStatus.Type

export const DecisionFact = Schema.Struct({
  ...named,
  status: DecisionStatus,
  raw_status: Text,
  date: Text,
  deciders: Texts,
  decision: Text,
  rationale: Text,
  affected_keys: Texts,
  paths: Texts
})
export type DecisionFact = typeof DecisionFact.Type

export const SecretCategory = Schema.Literal("credential", "labelled_value", "environment_dump", "private_prompt")
export type SecretCategory = typeof SecretCategory.Type

/** A fault that stops a source from being read, or a warning about something skipped or doubtful. */
export const Diagnostic = Schema.Struct({
  /** A stable snake_case name, such as `conflict_marker` or `work_status_unmapped`. */
  rule: Schema.String,
  message: Schema.String,
  repair: Schema.String,
  /** Set when the secret boundary raised it. */
  category: Schema.optional(SecretCategory),
  file: Schema.optional(Schema.String),
  pointer: Schema.optional(Schema.String),
  line: Schema.optional(Schema.Number),
  column: Schema.optional(Schema.Number)
})
export type Diagnostic = typeof Diagnostic.Type

export interface Facts {
  readonly work: ReadonlyArray<WorkFact>
  readonly goals: ReadonlyArray<GoalFact>
  readonly plans: ReadonlyArray<PlanFact>
  readonly rules: ReadonlyArray<RuleFact>
  readonly decisions: ReadonlyArray<DecisionFact>
  readonly warnings: ReadonlyArray<Diagnostic>
}

export const noFacts: Facts = { work: [], goals: [], plans: [], rules: [], decisions: [], warnings: [] }

/** The fields of a work item that a source may leave out. */
export const unstatedWork = {
  raw_status: null,
  kind: null,
  owner: null,
  priority: null,
  score: null,
  milestone: null,
  section: null,
  parent: null,
  summary: null,
  next_action: null,
  blocker: null,
  acceptance: [],
  tags: [],
  paths: [],
  goals: [],
  required: false,
  archived: false,
  depends_on: [],
  evidence: [],
  evidence_level: null,
  ordinary_completion: null
} satisfies Omit<WorkFact, "external_key" | "title" | "status" | "place">
