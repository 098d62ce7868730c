import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { SourceConflict } from "../../../services/domain/errors.ts"
import type { History } from "../../../services/domain/migration/history.ts"
import type { ImportPlan } from "../../../services/domain/migration/plan.ts"
import { Actor } from "../../../services/domain/migration/records.ts"
import { Text, Texts } from "../../../services/domain/sources/facts.ts"
import { plural, shellWord } from "../../../services/domain/text/wording.ts"
import { takeBackup } from "../journal/backup.ts"
import { keyWord } from "../project/lookup.ts"
import { journalOverlay, queryResult, takeSnapshot, unreadableSource } from "../project/snapshot.ts"
import { commit } from "../writes/commit.ts"
import { requireDrill } from "./gate.ts"
import { planFor, readHistory } from "./read.ts"
import { recordImport, sessionIdOf } from "./record.ts"

const Count = Schema.Number

export const planFields = {
  fingerprint: Schema.String,
  /** What is new or, for actors, classified anew. The rest of the file is in the journal already. */
  changes: Schema.Struct({ actors: Count, sessions: Count, checkpoints: Count, evidence: Count }),
  actors: Schema.Array(Actor),
  live_sessions: Schema.Array(
    Schema.Struct({
      id: Schema.String,
      history_id: Schema.String,
      actor: Schema.String,
      work: Text,
      holds_claim: Schema.Boolean,
      carry_on: Schema.String
    })
  ),
  /** The sessions whose checkpoint is older than one that the journal has for the same work. */
  superseded_checkpoints: Texts
}

export type PlanView = Schema.Struct.Type<typeof planFields>

export const planView = ({ fingerprint, actors, persons, changes }: ImportPlan): PlanView => {
  const live = changes.sessions.filter(({ past }) => past.status === "active")
  const newest = new Map(live.map(({ past }) => [past.actor, past.id]))
  const nextStep = ({ past: { id, actor }, work }: (typeof live)[number]) => {
    if (persons.has(actor) && work !== null) return `awr start ${keyWord(work)} --take-over`
    const byName = !persons.has(actor) && newest.get(actor) === id
    return byName ? `awr start --agent ${shellWord(actor)}` : `awr start --session ${sessionIdOf(id)}`
  }
  return {
    fingerprint,
    changes: {
      actors: changes.actors.length,
      sessions: changes.sessions.length,
      checkpoints: changes.checkpoints.length,
      evidence: changes.evidence.length
    },
    actors,
    live_sessions: live.map((session) => ({
      id: sessionIdOf(session.past.id),
      history_id: session.past.id,
      actor: session.past.actor,
      work: session.work,
      holds_claim: session.holds,
      carry_on: nextStep(session)
    })),
    superseded_checkpoints: changes.checkpoints.filter(({ superseded }) => superseded).map(({ session }) => session)
  }
}

export const changesNothing = ({ changes }: PlanView) => Object.values(changes).every((count) => count === 0)

export const countsOf = ({ changes: { actors, sessions, checkpoints, evidence } }: PlanView) =>
  `${plural(actors, "actor")}, ${plural(sessions, "session")}, ${plural(checkpoints, "checkpoint")} and ${plural(evidence, "evidence record")}`

/** Goes by the sources as they are now, and leaves even the index and the journal's note of them as they were. */
export const dryRun = Effect.fnUntraced(function* (path: string, history: History) {
  const index = yield* SourceIndex
  return yield* index.withoutKeeping(
    Effect.gen(function* () {
      yield* index.refresh(yield* journalOverlay)
      const snapshot = yield* takeSnapshot({ cached: true })
      yield* unreadableSource(queryResult(snapshot)) ?? Effect.void
      return { ...(yield* planFor(path, history)), project_revision: snapshot.revision }
    })
  )
})

export const importHistory = Effect.fnUntraced(function* (input: {
  readonly file: string
  readonly expected_preview?: string
}) {
  yield* requireDrill
  const history = yield* readHistory(input.file)
  const { plan: first, project_revision } = yield* dryRun(input.file, history)
  // Before the fingerprint is compared: a repeat's preview was outdated by its own success.
  if (first.isEmpty) return { ok: true, project_revision, ...planView(first), backup_path: null }

  const { expected_preview: expected } = input
  const stillAsPreviewed = (actual: string) =>
    expected === undefined || expected === actual
      ? Effect.void
      : new SourceConflict({
          message: "The history or the project differs from the preview with that fingerprint. Nothing was imported.",
          hint: `Review the new preview: awr migrate preview ${shellWord(input.file)}`,
          details: { expected, actual }
        })
  yield* stillAsPreviewed(first.fingerprint)
  const backup = yield* takeBackup({ reason: "migration" })
  return yield* commit({ name: "migrate apply", input }, () =>
    Effect.gen(function* () {
      // Others may have written since the dry run.
      const { plan, present } = yield* planFor(input.file, history)
      const view = { ...planView(plan), backup_path: backup.path }
      if (plan.isEmpty) return view
      yield* stillAsPreviewed(plan.fingerprint)
      yield* recordImport(plan, present)
      yield* (yield* Journal).record({
        event_type: "migration.applied",
        summary: `Imported ${countsOf(view)}`,
        payload: { file: input.file, fingerprint: view.fingerprint, backup_path: backup.path }
      })
      return view
    })
  )
})
