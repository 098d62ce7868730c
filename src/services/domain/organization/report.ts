// The organization report: whether the sources say enough for work to be executed, and what to repair first.
import * as Schema from "effect/Schema"
import { limits } from "../limits.ts"
import { Text, Texts } from "../sources/facts.ts"
import { manifestPath, Profile } from "../sources/manifest.ts"
import { SourceRef, sourceRefOf, SourceState } from "../sources/projection.ts"
import { actions } from "./actions.ts"
import { ActionId } from "./gaps.ts"
import { allGaps, type Findings, OrganizationState, organizationStateOf } from "./state.ts"

export const Organization = Schema.Struct({
  schema_version: Schema.Literal(1),
  state: OrganizationState,
  context_profile: Schema.NullOr(Profile),
  project_revision: Schema.Number,
  business_execution_ready: Schema.Boolean,
  executable_work: Texts,
  executable_work_total: Schema.Number,
  sources: Schema.Array(SourceState.pick("id", "domain", "role", "adapter", "locator", "freshness")),
  goals: Schema.Array(
    Schema.Struct({
      key: Schema.String,
      title: Schema.String,
      status: Text,
      source_declared: Schema.Boolean,
      source_ref: SourceRef
    })
  ),
  goal_total: Schema.Number,
  gaps: Schema.Array(
    Schema.Struct({
      code: Schema.String,
      target: Schema.String,
      detail: Schema.String,
      source_refs: Schema.Array(SourceRef),
      action: ActionId
    })
  ),
  gap_total: Schema.Number,
  gap_counts: Schema.Record({ key: Schema.String, value: Schema.Number }),
  truncated: Schema.Boolean,
  actions: Schema.Array(
    Schema.Struct({ id: ActionId, instruction: Schema.String, required_fields: Texts, done_when: Schema.String })
  ),
  source_sha: Text,
  source_completed: Schema.Number,
  verified_completed: Schema.Number,
  user_confirmed_completed: Schema.Number,
  business_checked_completed: Schema.Number,
  source_cancelled: Schema.Number,
  source_archived: Schema.Number,
  recheck: Texts,
  next_action: Schema.String,
  minimal_structure: Schema.String,
  semantic_review: Schema.String,
  completion_basis: Schema.String
})
export type Organization = typeof Organization.Type

const fixedParts = {
  schema_version: 1,
  recheck: ["awr", "intake", "inspect", "--json"],
  minimal_structure: "One confirmed goal, and work that links to it with a status, criteria and a next action.",
  semantic_review: "AWR checks what the sources declare, not whether it is what the user meant.",
  completion_basis: "Declared, verified and confirmed completions are counted apart."
} as const

export const organizationReport = (findings: Findings): Organization => {
  const { project, sources, overview, revision, verification } = findings
  const verified = verification?.verified ?? overview.completions["verified"] ?? 0
  const state = organizationStateOf(findings, verified)
  const { sample, counts } = allGaps(findings)
  const gapTotal = Object.values(counts).reduce((sum, count) => sum + count, 0)
  const due = [...new Set(sample.map(({ action }) => action))]
  const executable = state === "ready" ? overview.executable : { sample: [], total: 0 }
  const first = due[0] ? actions[due[0]].instruction : "Nothing is left to organize."
  return {
    ...fixedParts,
    state,
    context_profile: project.profile,
    project_revision: revision,
    business_execution_ready: state === "ready",
    executable_work: executable.sample,
    executable_work_total: executable.total,
    sources: sources.map(({ id, domain, role, adapter, locator, freshness }) => ({
      id,
      domain,
      role,
      adapter,
      locator,
      freshness
    })),
    goals: overview.goals.sample.map(({ key, title, status, declared, origin }) => ({
      key,
      title,
      status,
      source_declared: declared,
      source_ref: sourceRefOf(sources, origin)
    })),
    goal_total: overview.goals.total,
    gaps: sample
      .slice(0, limits.sample)
      .map(({ origin, ...gap }) => ({ ...gap, source_refs: origin ? [sourceRefOf(sources, origin)] : [] })),
    gap_total: gapTotal,
    gap_counts: counts,
    truncated: Math.max(gapTotal, overview.goals.total, executable.total) > limits.sample,
    actions: (due.length > 0 ? [...due, "recheck" as const] : []).map((id) => ({ id, ...actions[id] })),
    source_sha: verification?.source_sha ?? null,
    source_completed: overview.statuses["completed"] ?? 0,
    verified_completed: verified,
    user_confirmed_completed: overview.completions["user_confirmation"] ?? 0,
    business_checked_completed: overview.completions["business_check"] ?? 0,
    source_cancelled: overview.statuses["cancelled"] ?? 0,
    source_archived: overview.archived,
    next_action: state === "ready" ? "Take the first executable item: awr start" : first
  }
}

/** A report on sources that were not read: it names them and the one step that helps, and counts nothing. */
const unreadReport = (
  state: "not_initialized" | "source_unreadable",
  targets: ReadonlyArray<string>,
  detail: string,
  instruction: string
): Organization => ({
  ...fixedParts,
  state,
  context_profile: null,
  project_revision: 0,
  business_execution_ready: false,
  executable_work: [],
  executable_work_total: 0,
  sources: [],
  goals: [],
  goal_total: 0,
  gaps: targets
    .slice(0, limits.sample)
    .map((target) => ({ code: state, target, detail, source_refs: [], action: "sources" })),
  gap_total: targets.length,
  gap_counts: { [state]: targets.length },
  truncated: targets.length > limits.sample,
  actions: [
    { id: "sources", ...actions.sources, instruction },
    { id: "recheck", ...actions.recheck }
  ],
  source_sha: null,
  source_completed: 0,
  verified_completed: 0,
  user_confirmed_completed: 0,
  business_checked_completed: 0,
  source_cancelled: 0,
  source_archived: 0,
  next_action: instruction
})

export const uninitializedReport = unreadReport(
  "not_initialized",
  [manifestPath],
  "does not exist",
  "Preview the sources with `awr init`, then accept them with `awr init --accept`."
)

/** For a reader that may not reindex. With no source named, it is the manifest that has changed. */
export const staleReport = (paths: ReadonlyArray<string>, project_revision: number): Organization => ({
  ...unreadReport(
    "source_unreadable",
    paths.length > 0 ? paths : [manifestPath],
    "has changed since it was indexed",
    "Read the sources again with `awr source reindex`."
  ),
  project_revision
})

/** The same report with shorter samples. Totals stay exact. */
export const abridge = (report: Organization, most: number): Organization => ({
  ...report,
  executable_work: report.executable_work.slice(0, most),
  goals: report.goals.slice(0, most),
  gaps: report.gaps.slice(0, most),
  truncated: Math.max(report.executable_work_total, report.goal_total, report.gap_total) > most
})
