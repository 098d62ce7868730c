// Writes a plan into the journal, inside its caller's transaction. Imported history belongs to the main branch.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { derivedId, hashOf } from "../../../services/domain/hash.ts"
import { CheckpointId, ClaimId, SessionId } from "../../../services/domain/ids.ts"
import { bySession } from "../../../services/domain/journal/events.ts"
import { put, type Session } from "../../../services/domain/journal/records.ts"
import type { ImportPlan } from "../../../services/domain/migration/plan.ts"
import type { Present } from "../../../services/domain/migration/present.ts"
import { recordEvidence } from "../completion/evidence.ts"
import { boundTo, endedByClaim } from "../sessions/lifecycle.ts"

/** Known before the import, so that a preview can print it. */
export const sessionIdOf = (historyId: string) => SessionId.make(derivedId("imported session", historyId))

const recordSession = Effect.fnUntraced(function* (
  { past, work, holds }: ImportPlan["changes"]["sessions"][number],
  isPerson: boolean,
  present: Present
) {
  const journal = yield* Journal
  const { checkout } = yield* Workspace
  const { actor, provider, model, status, started_at, ended_at, claim } = past
  const item = present.work.get(past.work ?? "")
  const session: Session = {
    ...{ provider, model, status, started_at, ended_at, checkout },
    ...(item ? boundTo(item) : { work: null, anchor: null }),
    id: sessionIdOf(past.id),
    agent_id: actor,
    caller: isPerson ? { kind: "person", name: `${actor}@${checkout}` } : { kind: "agent", name: actor },
    branch_id: null,
    predecessor_id: null,
    delivered: null,
    started_revision: (yield* journal.revision) + 1
  }
  const puts = [
    put("session", session),
    put("import_mark", { id: past.id, content: hashOf(past), actor, started_at, ended_at })
  ]
  const claims = []
  if (claim && work !== null) {
    const released_at = holds ? null : Math.min(ended_at ?? Infinity, claim.expires_at ?? Infinity)
    const record = { ...claim, ...bySession(session), id: ClaimId.make(yield* journal.newId), work, released_at }
    claims.push(put("claim", record), ...(holds ? yield* endedByClaim(record) : []))
  }
  yield* journal.record({
    ...bySession(session),
    event_type: "migration.session_imported",
    summary: `${actor}'s session ${past.id} was imported (${status})`,
    payload: { history_id: past.id },
    puts: [...puts, ...claims]
  })
  return session
})

export const recordImport = Effect.fnUntraced(function* ({ persons, changes }: ImportPlan, present: Present) {
  const journal = yield* Journal
  for (const actor of changes.actors) {
    yield* journal.record({
      event_type: "migration.actor_classified",
      summary: `${actor.id} is ${actor.classification}: ${actor.reason}`,
      puts: [put("actor", actor)]
    })
  }

  const sessions = new Map<string, Session>()
  for (const planned of changes.sessions) {
    sessions.set(planned.past.id, yield* recordSession(planned, persons.has(planned.past.actor), present))
  }

  for (const { session: historyId, content } of changes.checkpoints) {
    const session = sessions.get(historyId)
    if (!session) continue
    const checkpoint = {
      ...bySession(session),
      ...content,
      id: CheckpointId.make(yield* journal.newId),
      agent_id: session.agent_id,
      context_hash: null,
      changed_entities: [],
      project_revision: (yield* journal.revision) + 1,
      delivery_key: null
    }
    const { digest, next_action, open_loops } = content
    yield* journal.record({
      ...bySession(session),
      event_type: "migration.checkpoint_imported",
      summary: `Next: ${next_action}`,
      // A superseded checkpoint is read nowhere else.
      payload: { checkpoint_id: checkpoint.id, digest, next_action, open_loops },
      puts: [put("checkpoint", checkpoint)]
    })
  }

  yield* Effect.forEach(changes.evidence, recordEvidence)
})
