// What `awr report` says: what needs a person, and how each task went.
import * as Schema from "effect/Schema"
import { MaybeTime, Time } from "../journal/records.ts"
import { Concern, Landing, Party, Proof } from "../proof/proof.ts"
import { Text, Texts } from "../sources/facts.ts"

/** Null where it is unknown. */
const Count = Schema.NullOr(Schema.Number)

export const TaskOutcome = Schema.Literal(
  "asking",
  "in_review",
  "stuck",
  "blocked",
  "stalled",
  "abandoned",
  "reverted",
  "sent_back",
  "working",
  "unfinished",
  "unmerged",
  "done",
  "cancelled",
  "open"
)
export type TaskOutcome = typeof TaskOutcome.Type

export const ChangeSize = Schema.Struct({
  file_total: Schema.Number,
  added: Count,
  removed: Count,
  files: Schema.Array(
    Schema.Struct({
      path: Schema.String,
      action: Schema.Literal("added", "changed", "deleted"),
      added: Count,
      removed: Count
    })
  )
})
export type ChangeSize = typeof ChangeSize.Type

export const TaskReport = Schema.Struct({
  external_key: Schema.String,
  title: Schema.String,
  outcome: TaskOutcome,
  /** Everyone who worked on it, the first one first. */
  agents: Texts,
  /** How often a run started an agent on it, or someone took it by hand. Null where only a proof tells of it. */
  attempts: Count,
  /** How long it was held in all. */
  duration_ms: Count,
  last_at: MaybeTime,
  tokens: Count,
  cost_usd: Count,
  landing: Schema.NullOr(Landing),
  /** The integration branch that a run landed it on. */
  integrated: Schema.NullOr(Schema.Struct({ branch: Schema.String, commit: Text })),
  change: Schema.NullOr(ChangeSize),
  /** Null for work that is not finished, and for a tick without a proof. */
  basis: Schema.NullOr(Proof.fields.basis),
  finished_by: Schema.NullOr(Party),
  criteria: Proof.fields.criteria,
  /** The checks that a completion rests on, or else the last result of each. */
  checks: Proof.fields.commands,
  prove: Proof.fields.prove,
  concerns: Schema.Array(Concern),
  review: Proof.fields.review,
  shared_with: Texts,
  open_loops: Texts,
  /** For work that is not finished. The output is screened for secrets, and empty where its log is out of reach. */
  last_error: Schema.NullOr(Schema.Struct({ text: Schema.String, output_tail: Schema.String, log: Text })),
  next_command: Text
})
export type TaskReport = typeof TaskReport.Type

export const ReportNeed = Schema.Struct({
  kind: Schema.Union(TaskOutcome, Schema.Literal("audit")),
  /** The keys of the tasks. One merge may bring several. */
  work: Texts,
  text: Schema.String,
  command: Schema.String
})
export type ReportNeed = typeof ReportNeed.Type

export const StoryStep = Schema.Struct({ at: Time, by: Text, text: Schema.String })
export type StoryStep = typeof StoryStep.Type

export const WorkReport = Schema.Struct({
  /** The start of the period. Null for one task, and for a branch. */
  since: MaybeTime,
  /** The Git branch of this checkout. */
  branch: Text,
  needs: Schema.Array(ReportNeed),
  need_total: Schema.Number,
  /** In the order of `TaskOutcome`, and the latest first. On a branch, in the order in which they were finished. */
  tasks: Schema.Array(TaskReport),
  task_total: Schema.Number,
  /** These four cover every task of the report, shown or not. The agents are all of them, whatever the filter. */
  outcomes: Schema.Array(Schema.Struct({ outcome: TaskOutcome, count: Schema.Number })),
  tokens: Count,
  cost_usd: Count,
  agents: Texts,
  /** For one task: its latest steps, oldest first. */
  story: Schema.optional(Schema.Struct({ steps: Schema.Array(StoryStep), step_total: Schema.Number })),
  /** With a base. */
  range: Schema.optional(
    Schema.Struct({
      base: Schema.String,
      merge_base: Schema.String,
      head: Schema.String,
      change: ChangeSize,
      /** The changed files that no task of the branch accounts for. */
      other_files: Texts,
      /** What `awr audit` finds wrong. */
      problems: Texts
    })
  )
})
export type WorkReport = typeof WorkReport.Type

/** The sum of those that are known. */
export const sumOfKnown = (counts: ReadonlyArray<number | null>): number | null =>
  counts.reduce((sum, count) => (count === null ? sum : (sum ?? 0) + count), null)
