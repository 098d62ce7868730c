// Writes the endings that only the journal has into the ledgers.

import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { limits } from "../../../services/domain/limits.ts"
import type { Project } from "../../../services/domain/sources/manifest.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import { queryResult, takeSnapshot, unreadableSource } from "../project/snapshot.ts"
import { type CallerInput, identify } from "../sessions/caller.ts"
import { commitToLedger } from "../writes/commit.ts"
import { patchStatus } from "./change-status.ts"

const syncOne = Effect.fnUntraced(function* (project: Project, work: Work, actor: string) {
  const changes = { status: work.status, ...(work.status === "blocked" && { blocker: work.blocker }) }
  const { patch, edit } = yield* patchStatus(project, { work, changes, whenReadOnly: "record" })
  const intent = {
    action: "sync",
    work: work.external_key,
    session_id: null,
    actor,
    reason: "awr source sync",
    edit,
    events: []
  }
  return { patch, intent }
})

/** Each item is a write of its own, so one that a ledger refuses does not keep the others from it. */
export const syncLedgers = Effect.fnUntraced(function* (input: CallerInput & { readonly accept?: boolean }) {
  const index = yield* SourceIndex
  const snapshot = yield* takeSnapshot()
  yield* unreadableSource(queryResult(snapshot)) ?? Effect.void
  const { agent_id } = yield* identify(input)
  const items = yield* Effect.forEach(
    yield* index.work({ unwritten: true }, { limit: limits.workItems, inFileOrder: true }),
    (work) => {
      const { external_key, title, status } = work
      const row = { external_key, title, status, path: work.source_ref.path, line: work.source_ref.start_line }
      const write = commitToLedger({ name: "source sync", input: {} }, ({ project }) =>
        Effect.gen(function* () {
          // An earlier write, or another process, may have brought it in meanwhile.
          const [current] = yield* index.work({ keys: [external_key], unwritten: true })
          return { result: {}, write: current && (yield* syncOne(project, current, agent_id)) }
        })
      )
      return Effect.gen(function* () {
        if (input.accept) yield* write
        else yield* syncOne(snapshot.project, work, agent_id)
        return { ...row, problem: null }
      }).pipe(Effect.catchTag("MutationUnsupported", ({ message }) => Effect.succeed({ ...row, problem: message })))
    }
  )
  return {
    ok: !input.accept || items.every(({ status, problem }) => problem === null || status !== "completed"),
    applied: input.accept === true,
    items,
    project_revision: yield* (yield* Journal).revision
  }
})
