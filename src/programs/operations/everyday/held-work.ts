import * as Effect from "effect/Effect"
import { NotFound } from "../../../services/domain/errors.ts"
import { actingSession, type CallerInput } from "../caller.ts"
import { workOf } from "../session/its-work.ts"
import { refuseIfDisplaced } from "../sessions.ts"

/** The caller's session and its work, provided that the work is still there and still theirs. */
export const callersWork = Effect.fnUntraced(function* (input: CallerInput) {
  const session = yield* actingSession(input)
  yield* refuseIfDisplaced(session)
  const work = yield* workOf(session)
  if (work) return { session, work }
  return yield* new NotFound({
    message: "Your session has no work in the ledger; its line may have been reworded.",
    hint: "See the way on: awr start"
  })
})
