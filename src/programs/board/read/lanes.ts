// The first cards of each lane, straight from the index, so that their cost does not grow with the project.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex, type WorkFilter } from "../../../services/SourceIndex.ts"
import type { CardQuery, Lane, Selection } from "../model.ts"
import { wantedOf } from "../select.ts"
import { lanes } from "../states.ts"
import { cardOf, liveCards } from "./cards.ts"
import type { BoardState } from "./state.ts"

const filtersOf = (lane: Lane): ReadonlyArray<WorkFilter> => {
  if (lane === "done") return [{ status: "completed", archived: false }]
  return lane === "dropped"
    ? [
        { status: "cancelled", archived: false },
        { queues: ["closed"], archived: true }
      ]
    : [{ queues: [lane] }]
}

/** What has ended last comes first in its lane. */
const endedLately = Effect.fnUntraced(function* (lane: Lane, limit: number) {
  if (lane !== "done" && lane !== "dropped") return []
  const type = lane === "done" ? "work.completed" : "work.cancelled"
  const keys = (yield* (yield* Journal).events({ type, limit })).flatMap(({ work }) => work ?? [])
  const found = yield* (yield* SourceIndex).work({ keys })
  return found.toSorted((a, b) => keys.indexOf(a.external_key) - keys.indexOf(b.external_key)).map(cardOf)
})

export const readLanes = Effect.fnUntraced(function* (state: BoardState, query: CardQuery) {
  const index = yield* SourceIndex
  const { queues, statuses, completions, archived, inReview } = state.snapshot.overview
  const live = yield* liveCards(state)
  const indexed = (yield* index.work({ keys: live.map(({ key }) => key) })).map(cardOf)
  // The index counts these as closed, and the board as waiting.
  const inReviews = inReview > 0 ? (yield* index.work({ inReview: true })).map(cardOf) : []
  const reviewed = completions["in_review"] ?? 0
  const totals: Record<Lane, number> = {
    current: queues["current"] ?? 0,
    ready: queues["ready"] ?? 0,
    waiting: (queues["waiting"] ?? 0) + reviewed,
    blocked: queues["blocked"] ?? 0,
    done: (statuses["completed"] ?? 0) - reviewed,
    dropped: (statuses["cancelled"] ?? 0) + archived
  }
  for (const { lane } of indexed) totals[lane] -= 1
  for (const { lane } of live) totals[lane] += 1

  const groups = yield* Effect.forEach(lanes, (name) =>
    Effect.gen(function* () {
      const wanted = Math.min(
        totals[name],
        wantedOf(
          query,
          name,
          live.filter(({ lane }) => lane === name)
        )
      )
      const known = Arr.dedupeWith(
        [...live, ...inReviews, ...(yield* endedLately(name, wanted))],
        (a, b) => a.key === b.key
      )
      const except = known.map(({ key }) => key)
      const cards = known.filter(({ lane }) => lane === name).slice(0, wanted)
      for (const filter of filtersOf(name)) {
        const limit = wanted - cards.length
        if (limit > 0) cards.push(...(yield* index.work({ ...filter, except }, { limit })).map(cardOf))
      }
      return { name, total: totals[name], cards }
    })
  )
  return {
    work_total: groups.reduce((sum, { total }) => sum + total, 0),
    verified: completions["verified"] ?? 0,
    groups
  } satisfies Selection
})
