import * as Effect from "effect/Effect"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { isDroppedGoal } from "../../../services/domain/sources/goals.ts"
import type { GoalProgress } from "../model.ts"
import { completionOf } from "./cards.ts"

/** Work counts under every goal that it links to. Goals with open work come first. */
export const readGoals = Effect.gen(function* () {
  const index = yield* SourceIndex
  const goals = yield* index.facts("goal")
  const tally = (key: string, title: string) =>
    [key, { key, title, verified: 0, confirmed: 0, declared: 0, open: 0 }] as const
  const tallies = new Map<string, { -readonly [Field in keyof GoalProgress]: GoalProgress[Field] }>([
    ...goals.map(({ external_key, title }) => tally(external_key, title)),
    tally("", "Linked to no goal")
  ])
  for (const count of yield* index.completionsByGoal) {
    const goal = tallies.get(count.goal ?? "")
    if (goal) goal[completionOf(count) ?? "open"] += count.total
  }
  // A bare heading with no work under it is a title over the goals, not one of them.
  const stated = new Set(goals.filter(({ status }) => status && !isDroppedGoal(status)).map((it) => it.external_key))
  const progress: ReadonlyArray<GoalProgress> = [...tallies.values()]
    .filter((goal) => stated.has(goal.key) || goal.verified + goal.confirmed + goal.declared + goal.open > 0)
    .sort((a, b) => Number(b.open > 0) - Number(a.open > 0))
  return progress
})
