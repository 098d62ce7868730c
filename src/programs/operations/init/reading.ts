// Reads proposed sources without storing anything.
import * as Effect from "effect/Effect"
import type { Setup } from "../../../services/domain/intake/draft.ts"
import { manifestOf } from "../../../services/domain/intake/entries.ts"
import type { SourceEntry } from "../../../services/domain/manifest.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"

export type Reading = Effect.Effect.Success<ReturnType<SourceIndex["Type"]["preview"]>>

export const readSetup = ({ manifest, generated_files }: Pick<Setup, "manifest" | "generated_files">) =>
  Effect.flatMap(SourceIndex, (index) => index.preview(manifest, generated_files))

export const readAlone = Effect.fnUntraced(function* (entries: ReadonlyArray<SourceEntry>) {
  if (entries.length === 0) return []
  return (yield* readSetup({ manifest: manifestOf("preview", entries), generated_files: {} })).sources
})
