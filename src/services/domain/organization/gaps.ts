import * as Schema from "effect/Schema"
import { limits } from "../limits.ts"
import type { Origin } from "../sources/projection.ts"

/** The kinds of repair, in the order in which they should be made. */
export const ActionId = Schema.Literal("sources", "goals", "work", "dependencies", "evidence", "recheck")
export type ActionId = typeof ActionId.Type

export interface FoundGap {
  readonly action: ActionId
  readonly code: string
  readonly target: string
  readonly detail: string
  readonly origin?: Origin
}

/** A sample of the gaps of each action, and the exact count of each code. */
export interface GapSample {
  readonly sample: ReadonlyArray<FoundGap>
  readonly counts: Readonly<Record<string, number>>
}

export const countBy = <A>(values: Iterable<A>, nameOf: (value: A) => string) => {
  const counts: Record<string, number> = {}
  for (const value of values) counts[nameOf(value)] = (counts[nameOf(value)] ?? 0) + 1
  return counts
}

export const sampleGaps = (gaps: ReadonlyArray<FoundGap>): GapSample => ({
  sample: ActionId.literals.flatMap((id) => gaps.filter(({ action }) => action === id).slice(0, limits.sample)),
  counts: countBy(gaps, ({ code }) => code)
})
