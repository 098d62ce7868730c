import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { required, text, Words, writtenFields } from "../../../services/domain/fields.ts"
import { Actor } from "../../../services/domain/migration/records.ts"
import { Text, Texts } from "../../../services/domain/sources/facts.ts"
import { lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { plural, shellWord } from "../../../services/domain/text/wording.ts"
import { drillHolds, recordPassedDrill, requireDrill } from "../../core/migration/gate.ts"
import { changesNothing, countsOf, dryRun, importHistory, planFields, planView } from "../../core/migration/import.ts"
import { readHistory } from "../../core/migration/read.ts"
import { queryFields, queryResult, takeSnapshot } from "../../core/project/snapshot.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { version } from "../../version.ts"
import { actorTable, planLines } from "./view.ts"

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
  handler: Effect.fnUntraced(function* () {
    yield* (yield* SourceIndex).project
    const { runDrill } = yield* Effect.promise(() => import("./drill.ts"))
    const steps = yield* runDrill
    return { ...(yield* recordPassedDrill), fixture_drill_ok: true, awr_version: version, steps }
  }),
  render: ({ steps }) =>
    lines(
      "The drill passed on the built-in project, so this one may be migrated.",
      section("Checked", table(steps.map(({ step, checked }) => [step, checked.join(", ")]))),
      next("awr migrate preview FILE")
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
    return { ok: true, project_revision, ...planView(plan) }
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
  handler: importHistory,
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
