import * as Effect from "effect/Effect"
import { dependencyObstacles } from "../../services/domain/dependencies.ts"
import type { Work } from "../../services/domain/projection.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"

const needsOf = ({ depends_on }: Work) => depends_on.flatMap(({ key, required }) => (required ? [key] : []))

/** The index judges the dependencies of open work only. This gives closed work the obstacles that it would have. */
export const asIfOpen = Effect.fnUntraced(function* (work: Work) {
  if (work.queue !== "closed") return work
  const index = yield* SourceIndex
  const found = new Map([[work.external_key, { key: work.external_key, needs: needsOf(work), done: false }]])
  for (let keys = needsOf(work); keys.length > 0;) {
    const items = yield* index.work({ keys })
    for (const item of items.filter(({ external_key }) => !found.has(external_key)))
      found.set(item.external_key, { key: item.external_key, needs: needsOf(item), done: item.status === "completed" })
    keys = items.flatMap(needsOf).filter((key) => !found.has(key))
  }
  return { ...work, obstacles: dependencyObstacles([...found.values()])(work.external_key) }
})
