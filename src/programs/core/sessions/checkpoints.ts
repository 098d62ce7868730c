import * as Effect from "effect/Effect"
import { Git } from "../../../services/Git.ts"
import { Journal } from "../../../services/Journal.ts"
import { CheckpointId } from "../../../services/domain/ids.ts"
import { carryLoops, checkpointSaved } from "../../../services/domain/journal/checkpoints.ts"
import { bySession } from "../../../services/domain/journal/events.ts"
import type { Checkpoint, Session } from "../../../services/domain/journal/records.ts"
import { findWorkKey } from "../project/lookup.ts"
import { commit } from "../writes/commit.ts"
import { actingSession, type CallerWrite } from "./caller.ts"
import { refuseIfDisplaced } from "./lifecycle.ts"
import { askQuestion } from "./questions.ts"
import { sessionMeant } from "./subagents.ts"

/** The latest checkpoint of the session's work, whichever session saved it. */
export const lastCheckpoint = Effect.fnUntraced(function* (session: Session) {
  const owner = session.work === null ? { session: session.id } : { work: session.work, branch: session.branch_id }
  return (yield* (yield* Journal).list("checkpoint", { ...owner, limit: 1 }))[0]
})

export interface CheckpointContent extends Partial<
  Pick<Checkpoint, "digest" | "context_hash" | "changed_entities" | "open_loops">
> {
  readonly next_action: string
  readonly close_loops?: ReadonlyArray<number>
}

export const saveCheckpoint = Effect.fnUntraced(function* (session: Session, progress: CheckpointContent) {
  const journal = yield* Journal
  yield* refuseIfDisplaced(session)
  const last = yield* lastCheckpoint(session)
  const versions = yield* (yield* Git).versions
  const checkpoint: Checkpoint = {
    ...bySession(session),
    id: CheckpointId.make(yield* journal.newId),
    agent_id: session.agent_id,
    context_hash: progress.context_hash ?? session.delivered?.context_hash ?? null,
    digest: progress.digest ?? null,
    next_action: progress.next_action,
    open_loops: yield* carryLoops(last?.open_loops ?? [], progress.open_loops, progress.close_loops),
    changed_entities: progress.changed_entities ?? [],
    project_revision: (yield* journal.revision) + 1,
    delivery_key: null,
    saved: {
      at: yield* journal.now,
      file_time: Date.now(),
      commit: (versions && (yield* versions.resolve("HEAD"))) ?? null
    },
    created_at: yield* journal.now
  }
  yield* journal.record(checkpointSaved(checkpoint, session))
  return checkpoint
})

// An unreadable source does not stop a save: it authorizes nothing, and losing the place would be worse.
export const saveProgress = (
  input: CallerWrite &
    Pick<CheckpointContent, "open_loops" | "close_loops"> & {
      readonly next: string
      readonly did?: string
      readonly ask?: string
      readonly work?: string
    }
) =>
  commit({ name: "save", input, despiteFaults: true }, () =>
    Effect.gen(function* () {
      const session = yield* sessionMeant(input)
      const checkpoint = yield* saveCheckpoint(session, { ...input, next_action: input.next, digest: input.did })
      return { checkpoint, wait: input.ask ? yield* askQuestion(session, checkpoint, input.ask) : null }
    })
  )

type ScriptedSave = CallerWrite & CheckpointContent & { readonly work?: string }

const save = Effect.fnUntraced(function* (input: ScriptedSave) {
  const session = yield* actingSession(input, input.work ? yield* findWorkKey(input.work) : undefined)
  return { session, checkpoint: yield* saveCheckpoint(session, input) }
})

export const checkpointSession = (input: ScriptedSave) =>
  commit({ name: "session checkpoint", input, despiteFaults: true }, () =>
    Effect.map(save(input), ({ checkpoint }) => ({ checkpoint }))
  )

export const waitForUser = (input: ScriptedSave & { readonly question: string }) =>
  commit({ name: "session wait", input, despiteFaults: true }, () =>
    Effect.flatMap(save(input), ({ session, checkpoint }) =>
      Effect.map(askQuestion(session, checkpoint, input.question), (wait) => ({ checkpoint, wait }))
    )
  )
