import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { InvalidInput } from "../../../services/domain/errors.ts"
import type { CallerEventType, EventDraft } from "../../../services/domain/journal/events.ts"
import { findWork } from "../project/lookup.ts"
import { findBranch } from "../sessions/branches.ts"
import { actingSession } from "../sessions/caller.ts"
import { commit, type WriteInput } from "../writes/commit.ts"

export const appendEvent = (
  input: WriteInput &
    Pick<EventDraft, "summary" | "importance" | "payload"> & {
      readonly event_type: CallerEventType
      readonly work?: string
      readonly session?: string
      readonly branch?: string
    }
) =>
  commit({ name: "event append", input, despiteFaults: true }, () =>
    Effect.gen(function* () {
      const work = input.work ? (yield* findWork(input.work)).external_key : undefined
      const session = input.session ? yield* actingSession(input, work) : undefined
      const { id: branch_id } = yield* findBranch(input.branch ?? session?.branch_id)
      if (session && session.branch_id !== branch_id) {
        return yield* new InvalidInput({ message: "That session is on another branch.", hint: "Leave out --branch." })
      }
      const { event_type, summary, importance, payload } = input
      const owner = { work: work ?? session?.work, session_id: session?.id, branch_id }
      return { event: yield* (yield* Journal).record({ ...owner, event_type, summary, importance, payload }) }
    })
  )
