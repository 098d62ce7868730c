import * as Effect from "effect/Effect"
import type { Session } from "../../../services/domain/records.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"

/** Nothing if the session has no work, or its work has left the ledger. */
export const workOf = Effect.fnUntraced(function* (session: Session | undefined) {
  const [work] = session?.work ? yield* (yield* SourceIndex).work({ keys: [session.work] }) : []
  return work
})
