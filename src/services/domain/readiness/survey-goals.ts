// Which goals work may link to, and what the goals themselves lack.
import type { FoundGap } from "../organization/gaps.ts"
import { isConfirmedGoal, isDroppedGoal, isFinishedGoal, linkResolver } from "../sources/goals.ts"
import type { SourceState } from "../sources/projection.ts"
import type { GoalOutline } from "./outline.ts"

const gapOf = (action: FoundGap["action"], code: string, detail: string) => (goal: GoalOutline) => ({
  action,
  code,
  detail,
  target: goal.key,
  origin: goal.origin
})

export const surveyGoals = (all: ReadonlyArray<GoalOutline>, sources: ReadonlyArray<SourceState>) => {
  const primary = new Set(sources.filter(({ role }) => role === "primary").map(({ id }) => id))
  const goals = all.map((goal) => ({
    ...goal,
    declared: primary.has(goal.origin.source_id) && goal.described && isConfirmedGoal(goal.status)
  }))
  const open = new Set(goals.filter((goal) => goal.declared && !isFinishedGoal(goal.status)).map(({ key }) => key))
  // A bare heading with no status is a title over the goals, not one of them.
  const doubtful = goals.filter(
    (goal) =>
      !goal.declared &&
      primary.has(goal.origin.source_id) &&
      !isDroppedGoal(goal.status) &&
      (goal.described || goal.status !== null || goals.length === 1)
  )
  /** `linked` holds the goals that some work links to. */
  const gaps = (linked: ReadonlySet<string>): ReadonlyArray<FoundGap> => [
    ...doubtful.map(gapOf("goals", "goal_unconfirmed", "needs a confirmed status, and a summary or criteria")),
    ...goals
      .filter(({ key }) => open.has(key) && !linked.has(key))
      .map(gapOf("work", "goal_work_missing", "has no work linked to it"))
  ]
  return { goals, open, gaps, resolve: linkResolver(goals.map(({ key }) => key)) }
}
