import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { OpenQueue } from "../../core/project/queues.ts"
import { type Card, mostEachWay, type Surroundings } from "../model.ts"
import { cardOf, liveCards } from "./cards.ts"
import type { BoardState } from "./state.ts"

/** One more than the graph draws, of the open and of the closed ones. */
const dependentsOf = Effect.fnUntraced(function* (dependsOn: string) {
  const index = yield* SourceIndex
  const page = { limit: mostEachWay + 1 }
  const open = yield* index.work({ dependsOn, queues: OpenQueue.literals }, page)
  return [...open, ...(yield* index.work({ dependsOn, queues: ["closed"] }, page))].map(cardOf)
})

const cardsAt = (keys: ReadonlyArray<string>) =>
  Effect.flatMap(SourceIndex, (index) => Effect.map(index.work({ keys }), Arr.map(cardOf)))

/** Enough cards for the page to choose its graph from. An item that only another checkout has is among them, if it is held. */
export const readSurroundings = Effect.fnUntraced(function* (state: BoardState, key: string) {
  const needsOf = (cards: ReadonlyArray<Card>) => cardsAt(cards.flatMap(({ needs }) => needs))
  const own = yield* cardsAt([key])
  const [before, after] = [yield* needsOf(own), yield* dependentsOf(key)]
  const further = [
    ...(before.length < mostEachWay ? yield* needsOf(before) : []),
    ...(after.length < mostEachWay ? (yield* Effect.forEach(after, (card) => dependentsOf(card.key))).flat() : [])
  ]
  const cards = new Map([...own, ...before, ...after, ...further].map((card) => [card.key, card]))
  for (const card of yield* liveCards(state)) if (card.key === key || cards.has(card.key)) cards.set(card.key, card)
  const dependents = [...cards.values()].filter(({ needs }) => needs.includes(key))
  return {
    cards: [...cards.values()],
    left_out: Math.max(0, (yield* (yield* SourceIndex).countWork({ dependsOn: key })) - dependents.length)
  } satisfies Surroundings
})
