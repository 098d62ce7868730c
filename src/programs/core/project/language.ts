import * as Effect from "effect/Effect"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { languageOf } from "../../../services/domain/handoff/packet.ts"

/** The language of the project's titles. */
export const projectLanguage = Effect.gen(function* () {
  const index = yield* SourceIndex
  const sample = [...(yield* index.facts("goal")).slice(0, 5), ...(yield* index.work({}, { limit: 20 }))]
  return languageOf(sample.map(({ title }) => title).join(" "))
})
