import * as Effect from "effect/Effect"
import { NotFound } from "../../../services/domain/errors.ts"
import { linkResolver } from "../../../services/domain/goals.ts"
import { someOf } from "../../../services/domain/wording.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"

/** The key of the goal that a filter names. A mistyped one must not pass for a goal without work. */
export const findGoalKey = Effect.fnUntraced(function* (link: string | undefined) {
  if (link === undefined) return undefined
  const keys = (yield* (yield* SourceIndex).facts("goal")).map(({ external_key }) => external_key)
  return (
    linkResolver(keys)(link) ??
    (yield* new NotFound({ message: `There is no goal "${link}".`, hint: `The goals are: ${someOf(keys) || "none"}` }))
  )
})
