import * as Effect from "effect/Effect"
import { checkpointSaved } from "../../../services/domain/checkpoints.ts"
import { bySession, isRoutine } from "../../../services/domain/events.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { limits } from "../../../services/domain/limits.ts"
import type { Checkpoint, Session } from "../../../services/domain/records.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { holdingOf } from "../holdings.ts"
import { lastCheckpoint } from "../sessions.ts"

/**
 * A hook's checkpoint: the saved next action and open loops, with what has changed since. It invents nothing, and it
 * keeps the baseline of the last real save, because the model has taken in nothing more. Call it in a transaction.
 */
export const keepPlace = Effect.fnUntraced(function* (session: Session) {
  const journal = yield* Journal
  const holder = session.work === null ? undefined : (yield* holdingOf(session.work, session.branch_id))?.session
  if (session.work === null || (holder && holder.id !== session.id)) return undefined
  const last = yield* lastCheckpoint(session)
  const [work] = last ? [] : yield* (yield* SourceIndex).work({ keys: [session.work] })
  const next_action = last?.next_action ?? work?.next_action
  if (!next_action) return undefined

  const after = last?.project_revision ?? session.started_revision
  const changed = (yield* journal.list("fact", { changedAfter: after, limit: limits.sample })).map(({ id }) => id)
  const tally = yield* journal.tally({ work: session.work, branch: session.branch_id, after })
  const happened = Object.entries(tally).filter(([type]) => !isRoutine(type) || type.startsWith("execution."))
  const delivery_key = hashOf([session.id, after, changed, happened])
  if (last?.delivery_key === delivery_key) return { checkpoint: last, duplicate: true }

  const checkpoint: Checkpoint = {
    ...bySession(session),
    id: yield* journal.newId,
    agent_id: session.agent_id,
    context_hash: session.delivered?.context_hash ?? null,
    digest: null,
    next_action,
    open_loops: last?.open_loops ?? [],
    changed_entities: [...new Set([...(last?.changed_entities ?? []), ...changed])].slice(0, limits.sample),
    project_revision: after,
    delivery_key,
    created_at: yield* journal.now
  }
  yield* journal.record(checkpointSaved(checkpoint, session))
  return { checkpoint, duplicate: false }
})
