// The steps of a session's life. Each runs inside its caller's journal transaction.
import * as Effect from "effect/Effect"
import { checkpointSaved } from "../../services/domain/checkpoints.ts"
import { claimAcquired, claimConflict, sessionEnded, sessionStarted } from "../../services/domain/claims.ts"
import { bySession } from "../../services/domain/events.ts"
import type { Work } from "../../services/domain/projection.ts"
import type { Checkpoint, Claim, Session } from "../../services/domain/records.ts"
import { Journal } from "../../services/Journal.ts"
import { Workspace } from "../../services/Workspace.ts"
import { holdingsOn } from "./holdings.ts"

type Opening = Pick<Session, "agent_id" | "caller" | "branch_id"> &
  Partial<Pick<Session, "provider" | "model" | "predecessor_id">>

export const openSession = Effect.fnUntraced(function* (opening: Opening, work: Work | undefined) {
  const journal = yield* Journal
  const session: Session = {
    id: yield* journal.newId,
    agent_id: opening.agent_id,
    provider: opening.provider ?? null,
    model: opening.model ?? null,
    caller: opening.caller,
    checkout: (yield* Workspace).checkout,
    work: work?.external_key ?? null,
    anchor: work ? { title: work.title, path: work.source_ref.path, line: work.source_ref.start_line } : null,
    branch_id: opening.branch_id,
    status: "active",
    predecessor_id: opening.predecessor_id ?? null,
    delivered: null,
    started_at: yield* journal.now,
    started_revision: (yield* journal.revision) + 1,
    ended_at: null
  }
  yield* journal.record(sessionStarted(session))
  return session
})

/** Gives the session's claim on the work, acquiring it if nobody has one. */
export const claimWork = Effect.fnUntraced(function* (session: Session, work: string, ttlMs?: number) {
  const journal = yield* Journal
  const holding = (yield* holdingsOn(session.branch_id)).get(work)
  if (holding) return holding.session.id === session.id ? holding.claim : yield* claimConflict(holding)
  const now = yield* journal.now
  const claim: Claim = {
    ...bySession(session),
    id: yield* journal.newId,
    work,
    acquired_at: now,
    expires_at: ttlMs === undefined ? null : now + ttlMs,
    released_at: null
  }
  yield* journal.record(claimAcquired(claim, session))
  return claim
})

export const endSession = Effect.fnUntraced(function* (
  session: Session,
  status: Exclude<Session["status"], "active">,
  why: string
) {
  const journal = yield* Journal
  const claims = yield* journal.list("claim", { session: session.id, open: true })
  yield* journal.record(sessionEnded(session, claims, { status, why, now: yield* journal.now }))
})

/** The latest checkpoint of the session's work, whichever session saved it. */
export const lastCheckpoint = Effect.fnUntraced(function* (session: Session) {
  const owner = session.work === null ? { session: session.id } : { work: session.work, branch: session.branch_id }
  return (yield* (yield* Journal).list("checkpoint", { ...owner, limit: 1 }))[0]
})

type Progress = Pick<Checkpoint, "next_action" | "open_loops"> &
  Partial<Pick<Checkpoint, "digest" | "context_hash" | "changed_entities">>

export const saveCheckpoint = Effect.fnUntraced(function* (session: Session, progress: Progress) {
  const journal = yield* Journal
  const checkpoint: Checkpoint = {
    ...bySession(session),
    id: yield* journal.newId,
    agent_id: session.agent_id,
    context_hash: progress.context_hash ?? session.delivered?.context_hash ?? null,
    digest: progress.digest ?? null,
    next_action: progress.next_action,
    open_loops: progress.open_loops,
    changed_entities: progress.changed_entities ?? [],
    project_revision: (yield* journal.revision) + 1,
    created_at: yield* journal.now
  }
  yield* journal.record(checkpointSaved(checkpoint, session))
  return checkpoint
})
