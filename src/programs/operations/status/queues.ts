// The index sorts open work into queues. Claims and questions are laid over them here, since they change without the files changing.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Page, SourceIndex, type WorkFilter } from "../../../services/SourceIndex.ts"
import { holdingsOn } from "../holdings.ts"
import { openQuestions } from "../questions.ts"
import type { Snapshot } from "../snapshot.ts"
import { queueOnceTaken, workRow } from "../work/rows.ts"

export const OpenQueue = Schema.Literal("current", "ready", "waiting", "blocked")
export type OpenQueue = typeof OpenQueue.Type

export const openQueues = Effect.fnUntraced(function* (
  snapshot: Snapshot,
  branch: string | null,
  scope: WorkFilter = {}
) {
  const index = yield* SourceIndex
  const holdings = yield* holdingsOn(branch)
  const questions = yield* openQuestions(branch)
  const asking = new Set(questions.flatMap(({ work }) => work ?? []))
  const except = [...holdings.keys(), ...asking]
  const inScope = except.filter((key) => scope.keys?.includes(key) ?? true)
  const held = (yield* index.work({ ...scope, keys: inScope })).filter(({ queue }) => queue !== "closed")
  const heldIn = (queue: OpenQueue) =>
    held.filter((work) => queueOnceTaken(work, asking.has(work.external_key)) === queue)
  const scoped = Object.values(scope).some((value) => value !== undefined)

  const total = Effect.fnUntraced(function* (queue: OpenQueue) {
    const indexed = scoped
      ? yield* index.countWork({ ...scope, queues: [queue] })
      : (snapshot.overview.queues[queue] ?? 0)
    return indexed - held.filter((work) => work.queue === queue).length + heldIn(queue).length
  })

  /** Held work comes first. */
  const page = Effect.fnUntraced(function* (queue: OpenQueue, { limit, offset = 0 }: Page) {
    const first = heldIn(queue).slice(offset, offset + limit)
    const rest = yield* index.work(
      { ...scope, except, queues: [queue] },
      { limit: limit - first.length, offset: Math.max(0, offset - heldIn(queue).length) }
    )
    return [...first, ...rest].map((work) => workRow(work, holdings, questions))
  })

  return { claimed: held.filter((work) => holdings.has(work.external_key)).length, total, page }
})
