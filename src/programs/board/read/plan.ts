import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import type { Plan } from "../model.ts"
import { isClosedCard } from "../states.ts"
import { cardOf } from "./cards.ts"
import { readGoals } from "./goals.ts"
import type { BoardState } from "./state.ts"

/** Open work by priority, then closed work, the latest first. */
export const readPlan = Effect.fnUntraced(function* ({ planVersion }: BoardState) {
  const endedAt = new Map<string, number>(
    (yield* (yield* Journal).list("outcome", { open: true })).map(({ id, at }) => [id, at])
  )
  const all = (yield* (yield* SourceIndex).work({})).map(cardOf)
  const closed = all.filter(isClosedCard).sort((a, b) => (endedAt.get(b.key) ?? 0) - (endedAt.get(a.key) ?? 0))
  return {
    version: planVersion,
    cards: [...all.filter((card) => !isClosedCard(card)), ...closed],
    goals: yield* readGoals
  } satisfies Plan
})
