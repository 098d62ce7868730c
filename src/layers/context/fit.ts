import * as Effect from "effect/Effect"
import { ReportsTokenCounts } from "../../services/Call.ts"
import { Tokenizer } from "../../services/Tokenizer.ts"
import { type Chunk, renderChunks } from "../../services/domain/context/chunks.ts"
import type { ContextRequest } from "../../services/domain/context/dossier.ts"
import { BudgetExceeded } from "../../services/domain/errors.ts"
import { withholdCredentials } from "../../services/domain/secrets/screen.ts"

/** Takes all the mandatory chunks, then each optional one that still fits whole. */
export const fitChunks = Effect.fnUntraced(function* (
  laidOut: ReadonlyArray<Chunk>,
  unlisted: Readonly<Record<string, number>>,
  { budget, overflow }: Pick<ContextRequest, "budget" | "overflow">
) {
  const tokenizer = yield* Tokenizer
  // What was stored passed the boundary of its day, and the detectors may have learned more since.
  const chunks = laidOut.map((chunk) => ({ ...chunk, text: withholdCredentials(chunk.text) }))
  const candidates = chunks
    .filter(({ optional }) => optional)
    .toSorted((a, b) => (a.optional?.priority ?? 0) - (b.optional?.priority ?? 0))
  const without = (omitted: ReadonlySet<Chunk>) =>
    renderChunks(
      chunks.filter((chunk) => !omitted.has(chunk)),
      chunks.filter((chunk) => omitted.has(chunk)),
      unlisted
    )

  const mandatory = without(new Set(candidates))
  const roomy = yield* tokenizer.fits(without(new Set()), budget)
  const over = !roomy && !(yield* tokenizer.fits(mandatory, budget))
  if (over && !overflow) return yield* new BudgetExceeded({ required: yield* tokenizer.count(mandatory), budget })

  const omitted = new Set(roomy ? [] : candidates)
  for (const chunk of roomy || over ? [] : candidates) {
    omitted.delete(chunk)
    if (!(yield* tokenizer.fits(without(omitted), budget))) omitted.add(chunk)
  }

  const text = without(omitted)
  const counted = over || (yield* ReportsTokenCounts)
  const tokens = counted ? yield* tokenizer.count(text) : null
  return {
    text,
    tokens,
    // The footer can outweigh the little that it stands for.
    requiredTokens: tokens === null ? null : Math.min(tokens, yield* tokenizer.count(mandatory)),
    selected: chunks.filter((chunk) => !omitted.has(chunk)),
    omitted: [...omitted]
  }
})
