// The little of each fact that readiness and the organization report need, so that all of them fit in memory.
import { hashOf } from "../hash.ts"
import type { GoalFact, WorkFact } from "../sources/facts.ts"
import type { Origin } from "../sources/projection.ts"
import { priorityRank } from "../sources/vocabulary.ts"

/** An item without criteria has its title as its one criterion. */
export const criteriaOf = (work: Pick<WorkFact, "acceptance" | "title">) =>
  work.acceptance.length > 0 ? work.acceptance : [work.title]

export const criteriaHash = (work: Pick<WorkFact, "acceptance" | "title">) =>
  hashOf(criteriaOf(work).toSorted()).slice(0, 24)

export const outlineWork = (work: WorkFact) => ({
  key: work.external_key,
  status: work.status,
  raw_status: work.raw_status,
  blocker: work.blocker,
  kind: work.kind,
  rank: priorityRank(work.priority),
  parent: work.parent ?? undefined,
  section: work.section ?? undefined,
  optional: work.tags.includes("optional") || undefined,
  sidelined: work.sidelined,
  step: work.step,
  not_before: work.not_before,
  score: work.score,
  required: work.required,
  archived: work.archived,
  milestone: work.milestone,
  goals: work.goals,
  needs: work.depends_on.filter(({ required }) => required).map(({ key }) => key),
  lacks: [...(work.acceptance.length === 0 ? ["acceptance"] : []), ...(work.next_action ? [] : ["next_action"])],
  criteria: criteriaHash(work),
  claims_confirmation: work.ordinary_completion !== null
})
export type WorkOutline = ReturnType<typeof outlineWork> & { readonly origin: Origin }

export const outlineGoal = (goal: Omit<GoalFact, "place">) => ({
  key: goal.external_key,
  title: goal.title,
  status: goal.status,
  described: Boolean(goal.summary) || goal.success_criteria.length > 0
})
export type GoalOutline = ReturnType<typeof outlineGoal> & { readonly origin: Origin }

export interface Outlines {
  readonly work: ReadonlyArray<WorkOutline>
  readonly goals: ReadonlyArray<GoalOutline>
  readonly planKeys: ReadonlyArray<string>
}
