import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"

export const tokenizerName = "o200k_base"

/** Exact token counts. */
export class Tokenizer extends Context.Tag("awr/Tokenizer")<
  Tokenizer,
  {
    readonly count: (text: string) => Effect.Effect<number>
    /** The same answer as comparing `count`, usually without loading the vocabulary. */
    readonly fits: (text: string, budget: number) => Effect.Effect<boolean>
  }
>() {}
