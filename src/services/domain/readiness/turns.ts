// Whose turn it is, in the lists that are worked phase by phase or wave by wave.
import { type Obstacle, shortKey } from "../sources/projection.ts"
import { isDue, type Member } from "./family.ts"
import type { WorkOutline } from "./outline.ts"

const listOf = ({ origin }: WorkOutline) => origin.source_id + (origin.place.file ?? "")

/** An item that `isHeldBack` by its dependencies holds up no later step: that step may be what it waits for. */
export const turnObstacles = (members: ReadonlyArray<Member>, isHeldBack: (work: WorkOutline) => boolean) => {
  const earliest = new Map<string, WorkOutline>()
  for (const member of members) {
    const { work } = member
    if (work.step === undefined || !isDue(member) || isHeldBack(work)) continue
    if (work.step < (earliest.get(listOf(work))?.step ?? Infinity)) earliest.set(listOf(work), work)
  }
  return (work: WorkOutline): ReadonlyArray<Obstacle> => {
    const first = work.step === undefined ? undefined : earliest.get(listOf(work))
    return first && (first.step ?? 0) < (work.step ?? 0)
      ? [{ code: "earlier_work_open", detail: `comes after ${shortKey(first.key)}` }]
      : []
  }
}
