import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SourceConflict } from "../../../services/domain/errors.ts"
import { Text, Texts } from "../../../services/domain/facts.ts"
import type { History } from "../../../services/domain/migration/history.ts"
import { Actor } from "../../../services/domain/migration/records.ts"
import { plural, shellWord } from "../../../services/domain/wording.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { version } from "../../version.ts"
import { commit } from "../commit.ts"
import { required, text, Words, writtenFields } from "../fields.ts"
import { defineOperation } from "../operation.ts"
import { takeBackup } from "../runtime/backup.ts"
import { journalOverlay, queryFields, queryResult, takeSnapshot, unreadableSource } from "../snapshot.ts"
import { lines, next, section, table } from "../text.ts"
import { drillHolds, recordDrill, requireDrill } from "./gate.ts"
import { planFor, readHistory } from "./read.ts"
import { recordImport } from "./record.ts"
import { actorTable, changesNothing, countsOf, planFields, planLines, viewOf } from "./view.ts"

const file = required(Words, "The history: a JSON file of actors, delegations, sessions and evidence")

const drill = defineOperation({
  name: "migrate drill",
  description: "Rehearse backup, preview, migration and restore on a built-in project",
  cli: { example: "awr migrate drill" },
  input: Schema.Struct({}),
  output: Schema.Struct({
    ...writtenFields,
    fixture_drill_ok: Schema.Boolean,
    awr_version: Schema.String,
    steps: Schema.Array(Schema.Struct({ step: Schema.String, checked: Texts }))
  }),
  handler: Effect.fnUntraced(function* (input) {
    yield* (yield* SourceIndex).project
    const { runDrill } = yield* Effect.promise(() => import("./drill.ts"))
    const passed = { fixture_drill_ok: true, awr_version: version, steps: yield* runDrill }
    return yield* commit({ name: "migrate drill", input, despiteFaults: true }, () => Effect.as(recordDrill, passed))
  }),
  render: ({ steps }) =>
    lines(
      "The drill passed on the built-in project, so this one may be migrated.",
      section("Checked", table(steps.map(({ step, checked }) => [step, checked.join(", ")]))),
      next("awr migrate preview FILE")
    )
})

/** Goes by the sources as they are now, and leaves even the index and the journal's note of them as they were. */
const dryRun = Effect.fnUntraced(function* (path: string, history: History) {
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

const nothingNew = "The journal has all of this history already."

const preview = defineOperation({
  name: "migrate preview",
  description: "Show what importing a project's earlier history would add, and write nothing",
  cli: { positionals: ["file"], example: "awr migrate preview history.json" },
  input: Schema.Struct({ file }),
  output: Schema.Struct({ ...writtenFields, ...planFields }),
  handler: Effect.fnUntraced(function* (input) {
    yield* requireDrill
    const { plan, project_revision } = yield* dryRun(input.file, yield* readHistory(input.file))
    return { ok: true, project_revision, ...viewOf(plan) }
  }),
  render: (output, input) =>
    changesNothing(output)
      ? lines(nothingNew, next("awr migrate actors"))
      : lines(
          `Would import ${countsOf(output)}. Nothing was written.`,
          planLines(output),
          next(`awr migrate apply ${shellWord(input.file)} --expected-preview ${output.fingerprint}`)
        )
})

const apply = defineOperation({
  name: "migrate apply",
  description: "Back up the journal, then import a project's earlier history into it",
  cli: { positionals: ["file"], example: "awr migrate apply history.json" },
  input: Schema.Struct({ file, expected_preview: text("Refuse unless the preview still has this fingerprint") }),
  output: Schema.Struct({ ...writtenFields, ...planFields, backup_path: Text }),
  handler: Effect.fnUntraced(function* (input) {
    yield* requireDrill
    const history = yield* readHistory(input.file)
    const { plan: first, project_revision } = yield* dryRun(input.file, history)
    // Before the fingerprint is compared: a repeat's preview was outdated by its own success.
    if (first.isEmpty) return { ok: true, project_revision, ...viewOf(first), backup_path: null }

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
        const view = { ...viewOf(plan), backup_path: backup.path }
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
  }),
  render: (output) =>
    changesNothing(output) || output.backup_path === null
      ? lines(nothingNew, next("awr migrate actors"))
      : lines(
          `Imported ${countsOf(output)}.`,
          planLines(output),
          "",
          `To go back: awr runtime restore-preview ${shellWord(output.backup_path)}`,
          next("awr status")
        )
})

const actors = defineOperation({
  name: "migrate actors",
  description: "List the actors of imported history, with the class of each and why",
  cli: { example: "awr migrate actors" },
  input: Schema.Struct({}),
  output: Schema.Struct({ ...queryFields, fixture_drill_ok: Schema.Boolean, actors: Schema.Array(Actor) }),
  handler: Effect.fnUntraced(function* () {
    const snapshot = yield* takeSnapshot()
    const newestFirst = yield* (yield* Journal).list("actor")
    return { ...queryResult(snapshot), fixture_drill_ok: yield* drillHolds, actors: [...newestFirst].reverse() }
  }),
  render: ({ actors, fixture_drill_ok }) =>
    lines(
      plural(actors.length, "imported actor"),
      actorTable(actors),
      next(fixture_drill_ok ? "awr migrate preview FILE" : "awr migrate drill")
    )
})

export const operations = [drill, preview, apply, actors]
