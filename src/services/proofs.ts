// The proofs that the last snapshot found, which the context compiler and the use cases both read.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Journal } from "./Journal.ts"
import { SourceIndex } from "./SourceIndex.ts"
import { Workspace } from "./Workspace.ts"
import { noProofs, outcomeFrom, withLaterReview, type Proofs } from "./domain/proof/endings.ts"
import type { Work } from "./domain/sources/projection.ts"

export interface ProofFindings extends Proofs {
  /** The proof files that cannot be read. */
  readonly faults: ReadonlyArray<string>
  /** Proofs whose work was in that commit. They need no new look until one of their files changes. */
  readonly committed: { readonly head: string | null; readonly ids: ReadonlyArray<string> }
  /** The signature of each proof file, as it was when it was read. */
  readonly signatures: Readonly<Record<string, string>>
}

const nothing: ProofFindings = { ...noProofs, faults: [], committed: { head: null, ids: [] }, signatures: {} }

export const knownProofs = Effect.flatMap(SourceIndex, (index) =>
  // core/proof/known.ts wrote it.
  Effect.map(index.memo("proofs"), (kept) => (kept as ProofFindings | undefined) ?? nothing)
)

/** The outcome that an item's standing rests on: the journal's, or what a proof file says. */
export const outcomeBehind = Effect.fnUntraced(function* ({ external_key: key, proof_id }: Work) {
  const journalled = Option.getOrUndefined(yield* (yield* Journal).get("outcome", key))
  if (proof_id === undefined) return journalled
  const { here, elsewhere } = yield* knownProofs
  const file = [...here, ...elsewhere].find(({ id }) => id === proof_id)
  if (journalled?.proof?.id === proof_id) return withLaterReview(journalled, file)
  return file ? outcomeFrom(key, file, (yield* Workspace).checkout) : journalled
})
