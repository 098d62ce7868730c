// The project's state and its gaps, from the survey and the state of its sources.
import * as Schema from "effect/Schema"
import { placeOf } from "../errors.ts"
import type { Overview } from "../readiness/survey.ts"
import type { Project } from "../sources/manifest.ts"
import type { SourceState } from "../sources/projection.ts"
import { ActionId, countBy, type FoundGap, type GapSample } from "./gaps.ts"

export const OrganizationState = Schema.Literal(
  "not_initialized",
  "source_unreadable",
  "needs_organization",
  "closed_without_completion",
  "completed",
  "completed_under_policy",
  "awaiting_verification",
  "ready",
  "blocked"
)

/** The result of checking completion reports against one source SHA. It replaces what the journal remembers. */
export interface Verification {
  readonly source_sha: string
  readonly verified: number
  readonly gaps: GapSample
}

export interface Findings {
  readonly project: Project
  readonly sources: ReadonlyArray<SourceState>
  readonly overview: Overview
  readonly revision: number
  readonly verification?: Verification
}

const projectGaps = ({ project, sources, overview }: Findings): ReadonlyArray<FoundGap> => {
  const has = (domain: string) => sources.some((source) => source.domain === domain)
  const when = (condition: boolean, action: ActionId, code: string, detail: string) =>
    condition ? [{ action, code, target: project.name, detail }] : []
  const intakeOnly = overview.total > 0 && overview.business === 0
  const anyOpen = overview.total > (overview.queues["closed"] ?? 0)
  return [
    ...sources.flatMap(({ fault, path }): ReadonlyArray<FoundGap> => {
      if (!fault) return []
      const code = fault.rule === "authority_ambiguous" ? fault.rule : "source_unreadable"
      return [{ action: "sources", code, target: placeOf(path, fault), detail: `${fault.message} ${fault.repair}` }]
    }),
    ...when(
      project.profile === "standard" && !has("rules"),
      "sources",
      "rules_source_missing",
      "has no rules source, which the standard profile demands"
    ),
    ...when(overview.goals.total === 0, "goals", "goal_missing", "states no goal"),
    ...when(!has("ledger"), "work", "ledger_missing", "has no ledger"),
    ...when(has("ledger") && overview.total === 0, "work", "ledger_empty", "has no work in its ledger"),
    ...when(intakeOnly && anyOpen, "work", "intake_work_only", "has only the work of organizing itself"),
    ...when(intakeOnly && !anyOpen, "work", "business_work_missing", "has finished intake but planned no work")
  ]
}

export const organizationStateOf = (
  { sources, overview }: Findings,
  verified: number
): typeof OrganizationState.Type => {
  const { total, queues, statuses, completions, gaps } = overview
  if (sources.some(({ freshness }) => freshness !== "fresh")) return "source_unreadable"
  if (total === 0) return "needs_organization"
  if (total > (queues["closed"] ?? 0)) {
    return overview.executable.total > 0 ? "ready" : overview.wellFormed > 0 ? "blocked" : "needs_organization"
  }
  const completed = statuses["completed"] ?? 0
  if (completed === 0 || overview.requiredCancelled > 0) return "closed_without_completion"
  const goalsUnresolved =
    overview.goals.total === 0 || gaps.counts["goal_unconfirmed"] || gaps.counts["goal_work_missing"]
  if (goalsUnresolved || overview.business === 0) return "needs_organization"
  if (verified === completed) return "completed"
  const confirmed = (completions["user_confirmation"] ?? 0) + (completions["business_check"] ?? 0)
  return verified + confirmed === completed ? "completed_under_policy" : "awaiting_verification"
}

export const allGaps = (findings: Findings): GapSample => {
  const { overview, verification } = findings
  const own = projectGaps(findings)
  const { completion_not_checked: _rechecked, ...structural } = overview.gaps.counts
  const sample = verification
    ? [...overview.gaps.sample.filter(({ action }) => action !== "evidence"), ...verification.gaps.sample]
    : overview.gaps.sample
  return {
    sample: ActionId.literals.flatMap((id) => [...own, ...sample].filter(({ action }) => action === id)),
    counts: {
      ...countBy(own, ({ code }) => code),
      ...(verification ? { ...structural, ...verification.gaps.counts } : overview.gaps.counts)
    }
  }
}
