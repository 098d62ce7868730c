// The edits that are made all day, such as starting an item or rewording its next action, affect no other item.
// For those, one standing and a few counts change, and the survey need not be repeated.
import { hashOf } from "../hash.ts"
import { isAboutDependency, isWorkable, type Standing } from "../sources/projection.ts"
import type { WorkOutline } from "./outline.ts"
import { ownObstacles, queueOf } from "./standing.ts"
import type { Overview } from "./survey.ts"

type Outline = Omit<WorkOutline, "origin">

/** Criteria matter to the survey only once the work is completed. */
const bearing = ({ status, raw_status, criteria, ...rest }: Outline) => hashOf(rest)

const moved = (counts: Overview["queues"], from: ReadonlyArray<string>, to: ReadonlyArray<string>) => {
  const result = { ...counts }
  for (const name of from) result[name] = (result[name] ?? 0) - 1
  for (const name of to) result[name] = (result[name] ?? 0) + 1
  return Object.fromEntries(Object.entries(result).filter(([, count]) => count !== 0))
}

/** What a new survey would give, or nothing if the edit may reach further. */
export const restate = (before: Outline, after: Outline, old: Standing, overview: Overview) => {
  const calm = isWorkable(before.status) && isWorkable(after.status) && bearing(before) === bearing(after)
  const scheduled =
    after.step !== undefined ||
    old.obstacles.some(({ code }) => ["deferred", "identity_unclear", "parent_halted", "parts_open"].includes(code))
  if (!calm || scheduled || old.pending !== null || old.queue === "closed" || Object.keys(overview.clashes).length > 0)
    return undefined

  const state = { ...old, status: after.status }
  const obstacles = [...ownObstacles(after, state, true), ...old.obstacles.filter(isAboutDependency)]
  const standing: Standing = { ...state, obstacles, queue: queueOf(after.status, obstacles) }
  const codes = ({ obstacles }: Standing) => obstacles.map(({ code }) => code)
  return {
    standing,
    overview: {
      ...overview,
      statuses: moved(overview.statuses, [old.status], [standing.status]),
      queues: moved(overview.queues, [old.queue], [standing.queue]),
      obstacles: moved(overview.obstacles, codes(old), codes(standing))
    } satisfies Overview
  }
}
