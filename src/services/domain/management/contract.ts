// What an observation is about, and what the work still lacks before it may be carried out.
import { hashOf } from "../hash.ts"
import { isUnderWay } from "../readiness/standing.ts"
import { isConfirmedGoal } from "../sources/goals.ts"
import type { OrdinaryPolicy } from "../sources/manifest.ts"
import { type Goal, isAboutOrder, isAuthority, type SourceState, type Work } from "../sources/projection.ts"

const asSet = (values: ReadonlyArray<string>) => [...new Set(values)].sort()

/** Naming other work in a policy changes nothing for this item, so the lists themselves stay out. */
const policyTerms = (work: Work, { work_items = [], kinds = [], ...terms }: OrdinaryPolicy) =>
  work_items.includes(work.external_key) || kinds.some((kind) => kind === work.kind) ? terms : null

/** Progress is left out, so that doing the work does not void its assessment. */
export const contractFingerprint = (work: Work, policy: OrdinaryPolicy | undefined) =>
  `sha256:${hashOf({
    key: work.external_key,
    title: work.title,
    summary: work.summary,
    kind: work.kind,
    acceptance: work.acceptance,
    paths: asSet(work.paths),
    tags: asSet(work.tags),
    goals: asSet(work.goals),
    dependencies: asSet(work.depends_on.map(({ key, required }) => `${required ? "required" : "optional"}:${key}`)),
    policy: policy ? policyTerms(work, policy) : null
  })}`

/** Being under way keeps an item from being offered, but does not stand in its holder's way. */
export const blockersOf = (work: Work) =>
  work.obstacles.filter((it) => !isAboutOrder(it) && !(it.code === "status_not_selectable" && isUnderWay(work.status)))

export const admissionGaps = (work: Work, goals: ReadonlyArray<Goal>, sources: ReadonlyArray<SourceState>) => {
  const found = {
    source_not_fresh: sources.some((source) => source.fault !== null && isAuthority(source)),
    goal_missing: work.goals.length === 0 && work.kind !== "intake",
    work_goal_unresolved: work.goal_keys.length < work.goals.length,
    goal_unconfirmed: goals.some(({ status }) => !isConfirmedGoal(status)),
    missing_acceptance: work.acceptance.length === 0,
    work_closed: work.queue === "closed"
  }
  const own = Object.entries(found).flatMap(([code, present]) => (present ? [code] : []))
  return [...new Set([...own, ...blockersOf(work).map(({ code }) => code)])]
}
