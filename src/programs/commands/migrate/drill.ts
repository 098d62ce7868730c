// Backup, preview, migration and restore on the fixture, by the operations that a user would run.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Files } from "../../../services/Files.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { explain, type Failure, RunFailed } from "../../../services/domain/errors.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { takeSnapshot } from "../../core/project/snapshot.ts"
import { lastCheckpoint } from "../../core/sessions/checkpoints.ts"
import { holdingsOn } from "../../core/sessions/holdings.ts"
import expected from "./drill-project/expected.json" with { type: "json" }
import { historyFile, ledgerFile, openFixture } from "./fixture.ts"

/** All that must survive, under the names that the drill reports. */
const observe = Effect.gen(function* () {
  const journal = yield* Journal
  const index = yield* SourceIndex
  yield* takeSnapshot()
  const work = yield* index.work({}, { limit: 100, inFileOrder: true })
  const live = yield* Effect.forEach(yield* holdingsOn(null), ([key, { session }]) =>
    Effect.map(
      lastCheckpoint(session),
      (saved) => [key, { agent: session.agent_id, next_action: saved?.next_action }] as const
    )
  )
  const actors = yield* journal.list("actor")
  const evidence = yield* journal.list("evidence")
  return {
    identities: Object.fromEntries(
      actors.map(({ id, classification, bound_to, roles }) => [id, { classification, bound_to, roles }])
    ),
    goals: (yield* index.facts("goal")).map(({ external_key }) => external_key),
    "unfinished work": work.filter(({ queue }) => queue !== "closed").map(({ external_key }) => external_key),
    "live sessions": Object.fromEntries(live),
    "release evidence": Object.fromEntries(
      evidence.map(({ external_key, work, level }) => [external_key, { work, level }])
    ),
    "verified work": work.filter(({ completion }) => completion === "verified").map(({ external_key }) => external_key),
    ledger: yield* (yield* Files).hash(ledgerFile),
    records: yield* Effect.forEach(["session", "claim", "checkpoint", "import_mark"] as const, (kind) =>
      journal.list(kind)
    )
  }
})

const revision = Effect.flatMap(Journal, (journal) => journal.revision)

const failedAt = (step: string, problem: string, details: Record<string, unknown>) =>
  new RunFailed({
    message: `The drill failed at ${step}: ${problem}`,
    hint: "Your project was not touched. If the temporary folder is at fault, name another in TMPDIR; if not, report this as a bug.",
    details: { step, ...details }
  })

interface Comparison {
  readonly found: Readonly<Record<string, unknown>>
  readonly wanted: Readonly<Record<string, unknown>>
}

/** Takes a step, and holds what it found to everything that was wanted. */
const checked = Effect.fnUntraced(function* (step: string, take: Effect.Effect<Comparison, Failure>) {
  const { found, wanted } = yield* during(step, take)
  const lost = Object.keys(wanted).find((name) => hashOf([found[name]]) !== hashOf([wanted[name]]))
  if (lost === undefined) return { step, checked: Object.keys(wanted) }
  return yield* failedAt(step, `the check of ${lost} did not hold.`, { wanted: wanted[lost], found: found[lost] })
})

const during = <A, R>(step: string, effect: Effect.Effect<A, Failure, R>) =>
  Effect.mapError(effect, ({ message, code }) => failedAt(step, message, { cause: code }))

const Backup = Schema.Struct({ backup: Schema.Struct({ path: Schema.String }) })
const Previewed = Schema.Struct({ fingerprint: Schema.String })
const Started = Schema.Struct({
  resumed: Schema.Boolean,
  work: Schema.Struct({ external_key: Schema.String }),
  context: Schema.Struct({ work_context: Schema.Struct({ rendered_context: Schema.String }) })
})

export const runDrill = Effect.gen(function* () {
  yield* (yield* Workspace).progress("Rehearsing on the built-in project")
  const { within, query, run } = yield* during("set-up", Effect.mapError(openFixture, explain))
  const { work, ...resident } = expected.resident

  // The project has a session of its own already, so that there is something for the import and the restore to lose.
  const before = yield* during(
    "set-up",
    Effect.gen(function* () {
      yield* run("init", { accept: true, ledger: [ledgerFile] })
      yield* run("start", { work, agent: resident.agent })
      yield* run("save", { agent: resident.agent, next: resident.next_action })
      return yield* within(observe)
    })
  )
  const earlier = {
    ...before,
    goals: expected.goals,
    "unfinished work": expected.unfinished,
    "live sessions": { [work]: resident }
  }
  const { records, ...migrated } = {
    ...earlier,
    identities: expected.identities,
    "live sessions": { ...earlier["live sessions"], ...expected.live },
    "release evidence": expected.evidence
  }
  const leaving = (wanted: Comparison["wanted"], also: Comparison = { found: {}, wanted: {} }) =>
    Effect.map(within(observe), (found) => ({
      found: { ...found, ...also.found },
      wanted: { ...wanted, ...also.wanted }
    }))

  const { backup } = yield* during("backup", query(Backup, "runtime backup", {}))
  const { path } = backup
  const backedUp = yield* checked("backup", Effect.zipRight(run("runtime check", { path }), leaving(earlier)))

  const revisionBefore = yield* during("preview", within(revision))
  const { fingerprint } = yield* during("preview", query(Previewed, "migrate preview", { file: historyFile }))
  const previewed = yield* checked(
    "preview",
    Effect.flatMap(within(revision), (now) =>
      leaving(earlier, { found: { revision: now }, wanted: { revision: revisionBefore } })
    )
  )

  const carriedOn = Effect.forEach(Object.values(expected.live), ({ agent, next_action }) =>
    Effect.map(query(Started, "start", { agent }), ({ resumed, work, context }) =>
      resumed && context.work_context.rendered_context.includes(next_action) ? work.external_key : null
    )
  )
  const imported = yield* checked(
    "migrate",
    Effect.gen(function* () {
      yield* run("migrate apply", { file: historyFile, expected_preview: fingerprint })
      const found = { "carrying on": yield* carriedOn }
      return yield* leaving(migrated, { found, wanted: { "carrying on": Object.keys(expected.live) } })
    })
  )

  const restored = yield* checked(
    "restore",
    query(Schema.Struct({ preview: Previewed }), "runtime restore-preview", { path }).pipe(
      Effect.flatMap(({ preview }) => run("runtime restore", { path, expected_preview: preview.fingerprint })),
      Effect.zipRight(leaving(earlier))
    )
  )
  return [backedUp, previewed, imported, restored]
}).pipe(Effect.scoped)
