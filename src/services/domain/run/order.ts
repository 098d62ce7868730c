// The order in which a run would take the work, if it ran one job and every task landed.

import * as Arr from "effect/Array"
import { isAboutOrder, Obstacle, Work } from "../sources/projection.ts"

const passes = (obstacle: Obstacle) =>
  isAboutOrder(obstacle) || obstacle.code === "dependency_not_completed" || obstacle.code === "status_not_selectable"

/** `wanted` is in order of rank. Of `open`, all that is not wanted stays open, and holds up what depends on it. */
export const runOrder = (wanted: ReadonlyArray<Work>, open: ReadonlyArray<Work>, most: number): ReadonlyArray<Work> => {
  const unfinished = new Set(open.flatMap((work) => (work.pending === "unmerged" ? [] : work.external_key)))
  const parts = Arr.groupBy(open, ({ parent }) => parent ?? "")
  const isDue = ({ external_key, depends_on }: Work) =>
    !depends_on.some(({ key, required }) => required && unfinished.has(key)) &&
    !parts[external_key]?.some((part) => unfinished.has(part.external_key))
  const left = wanted.filter(({ queue, obstacles }) => queue !== "blocked" && obstacles.every(passes))
  const order: Array<Work> = []
  while (order.length < most) {
    const at = left.findIndex(isDue)
    const [work] = at === -1 ? [] : left.splice(at, 1)
    if (!work) break
    order.push(work)
    unfinished.delete(work.external_key)
  }
  return order
}
