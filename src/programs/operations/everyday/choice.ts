// Which work a `start` means.
import * as Effect from "effect/Effect"
import { DependencyBlocked, InvalidTransition, NotFound } from "../../../services/domain/errors.ts"
import { lineOf, shortKey, type Work } from "../../../services/domain/projection.ts"
import { SourceIndex, type WorkFilter } from "../../../services/SourceIndex.ts"

export const refusalToStart = (work: Work) => {
  const key = shortKey(work.external_key)
  if (work.queue === "ready" || work.queue === "current") return undefined
  const obstacles = work.obstacles.filter(({ code }) => code !== "status_not_selectable")
  const message = `${key} ${obstacles.map(({ detail }) => detail).join(" and ") || `is ${work.archived ? "archived" : work.status}`}.`
  return obstacles.some(({ code }) => code.includes("dependency"))
    ? new DependencyBlocked({
        message,
        hint: "See what can be started now: awr ready",
        details: { diagnostics: obstacles }
      })
    : new InvalidTransition({
        message,
        hint: `Change that at ${lineOf(work)}, or see what can be started now: awr ready`
      })
}

/** The first executable item that nobody holds, else the first ready one, else one left in progress. */
export const firstFree = Effect.fnUntraced(function* (held: ReadonlyArray<string>) {
  const index = yield* SourceIndex
  const preferences: ReadonlyArray<WorkFilter> = [{ executable: true }, { queues: ["ready"] }, { queues: ["current"] }]
  for (const filter of preferences) {
    const [work] = yield* index.work({ ...filter, except: held }, { limit: 1 })
    if (work) return work
  }
  return undefined
})

export const nothingFree = (open: number) =>
  new NotFound({
    message: open === 0 ? "There is no open work." : "All open work is held, waiting or blocked.",
    hint: open === 0 ? "Add work to the ledger, then run awr start again." : "See why: awr status"
  })
