import * as Schema from "effect/Schema"
import { Execution } from "../journal/executions.ts"
import { Checkpoint, Session } from "../journal/records.ts"
import { Text, Texts } from "../sources/facts.ts"
import { Rule, Work } from "../sources/projection.ts"

/** `null` only where no count is shown. */
const Tokens = Schema.NullOr(Schema.Number)

const Aspects = Schema.Struct({
  source_fresh: Schema.Boolean,
  work_item_found: Schema.Boolean,
  work_state_complete: Schema.Boolean,
  acceptance_complete: Schema.Boolean,
  rules_complete: Schema.Boolean,
  dependencies_complete: Schema.Boolean,
  decision_context_complete: Schema.Boolean,
  goal_context_complete: Schema.Boolean
})

export const Gap = Schema.Struct({
  field: Schema.keyof(Aspects),
  code: Schema.String,
  reference: Schema.String,
  reason: Schema.String
})
export type Gap = typeof Gap.Type

const SourceVersions = Schema.Array(
  Schema.Struct({ source_id: Schema.String, locator: Schema.String, source_revision: Schema.Number, fingerprint: Text })
)

const rendering = {
  rendered_context: Schema.String,
  context_hash: Schema.String,
  token_estimate: Tokens,
  token_budget: Schema.Number,
  tokenizer: Schema.String
}

export const Bootstrap = Schema.Struct({
  level: Schema.Literal("L0"),
  project_revision: Schema.Number,
  context: Schema.Struct({
    work: Schema.NullOr(Work.pick("id", "external_key", "title", "status", "milestone", "next_action", "blocker")),
    session: Schema.NullOr(Session),
    checkpoint: Schema.NullOr(Checkpoint),
    executions: Schema.Array(Execution.pick("id", "key", "purpose", "status", "exit_code", "signal")),
    critical_rules: Schema.Array(Rule.pick("external_key", "title", "text", "scope")),
    source_revisions: SourceVersions,
    gaps: Schema.Array(Gap),
    complete: Schema.Boolean
  }),
  ...rendering
})
export type Bootstrap = typeof Bootstrap.Type

const chunkName = { section: Schema.String, key: Schema.String }

export const WorkContext = Schema.Struct({
  identity: Schema.Struct({
    project_id: Schema.String,
    work_item_id: Schema.String,
    work_item_key: Schema.String,
    branch_id: Text
  }),
  ...rendering,
  required_tokens: Tokens,
  /** A hash of the criteria and hard rules: what completion will be judged by. */
  terms_hash: Schema.String,
  policy: Schema.String,
  selected_chunks: Schema.Array(Schema.Struct({ ...chunkName, required: Schema.Boolean })),
  selected_entities: Texts,
  omitted_chunks: Schema.Array(Schema.Struct({ ...chunkName, reason: Schema.String }))
})

export const CompiledContext = Schema.Struct({
  ok: Schema.Boolean,
  level: Schema.Literal("L1"),
  project_revision: Schema.Number,
  selection_basis: Schema.String,
  session_id: Text,
  checkpoint_id: Text,
  delta_after_revision: Schema.NullOr(Schema.Number),
  omitted_refs: Texts,
  diagnostic_text: Text,
  work_context: Schema.NullOr(WorkContext),
  completeness: Schema.Struct({
    complete: Schema.Boolean,
    status: Schema.Literal("complete", "incomplete"),
    ...Aspects.fields,
    unresolved_required_dependencies: Texts,
    evidence_gaps: Texts,
    source_versions: SourceVersions,
    issues: Schema.Array(Gap)
  })
})
export type CompiledContext = typeof CompiledContext.Type

export const usualBudgets = { bootstrap: 1000, compile: 5000 }
