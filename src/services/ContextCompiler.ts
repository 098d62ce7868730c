import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { IndexError } from "./SourceIndex.ts"
import type { ContextRequest } from "./domain/context/dossier.ts"
import type { Bootstrap, CompiledContext } from "./domain/context/packets.ts"
import type { BudgetExceeded, NotFound } from "./domain/errors.ts"
import type { Work } from "./domain/sources/projection.ts"

type ContextError = IndexError | NotFound | BudgetExceeded

/**
 * Turns the index and the journal, as they stand, into text for a model. The same facts give the same text and hash.
 * Mandatory text is never cut, and what is missing is stated as a gap.
 */
export class ContextCompiler extends Context.Tag("awr/ContextCompiler")<
  ContextCompiler,
  {
    /** L0: the least that lets an agent find its place. All of it is mandatory. */
    readonly bootstrap: (request: ContextRequest) => Effect.Effect<Bootstrap, ContextError>
    /** L1: all that one work item needs, and as much of the optional material as fits. */
    readonly compile: (request: ContextRequest) => Effect.Effect<CompiledContext, ContextError>
    /** The `terms_hash` that an L1 would have now. */
    readonly terms: (request: { readonly work: Work; readonly agent: string }) => Effect.Effect<string, IndexError>
  }
>() {}
