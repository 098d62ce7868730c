import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { isDroppedGoal } from "../../../services/domain/sources/goals.ts"
import type { Goal } from "../../../services/domain/sources/projection.ts"
import type { Card, GoalProgress, Plan } from "../model.ts"
import { cardOf } from "./cards.ts"
import type { BoardState } from "./state.ts"

/** Work counts under every goal that it links to. Goals with open work come first. */
const progressOf = (goals: ReadonlyArray<Goal>, cards: ReadonlyArray<Card>): ReadonlyArray<GoalProgress> => {
  const tally = (key: string, title: string) =>
    [key, { key, title, verified: 0, confirmed: 0, declared: 0, open: 0 }] as const
  const tallies = new Map<string, { -readonly [Field in keyof GoalProgress]: GoalProgress[Field] }>([
    ...goals.map(({ external_key, title }) => tally(external_key, title)),
    tally("", "Linked to no goal")
  ])
  for (const card of cards.filter(({ lane }) => lane !== "dropped")) {
    for (const key of card.goals.length > 0 ? new Set(card.goals) : [""]) {
      const goal = tallies.get(key)
      if (goal) goal[card.completion ?? "open"] += 1
    }
  }
  // A bare heading with no work under it is a title over the goals, not one of them.
  const stated = new Set(goals.filter(({ status }) => status && !isDroppedGoal(status)).map((it) => it.external_key))
  return [...tallies.values()]
    .filter((goal) => stated.has(goal.key) || goal.verified + goal.confirmed + goal.declared + goal.open > 0)
    .sort((a, b) => Number(b.open > 0) - Number(a.open > 0))
}

/** Open work by priority, then closed work, the latest first. */
export const readPlan = Effect.fnUntraced(function* ({ planVersion }: BoardState) {
  const index = yield* SourceIndex
  const endedAt = new Map<string, number>(
    (yield* (yield* Journal).list("outcome", { open: true })).map(({ id, at }) => [id, at])
  )
  const all = (yield* index.work({})).map(cardOf)
  const isClosed = ({ lane }: Card) => lane === "done" || lane === "dropped"
  const closed = all.filter(isClosed).sort((a, b) => (endedAt.get(b.key) ?? 0) - (endedAt.get(a.key) ?? 0))
  return {
    version: planVersion,
    cards: [...all.filter((card) => !isClosed(card)), ...closed],
    goals: progressOf(yield* index.facts("goal"), all)
  } satisfies Plan
})
