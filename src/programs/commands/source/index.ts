import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { NotFound, placeOf } from "../../../services/domain/errors.ts"
import { flag, maxBytes, required, Words } from "../../../services/domain/fields.ts"
import { Text, Texts } from "../../../services/domain/sources/facts.ts"
import { SourceState } from "../../../services/domain/sources/projection.ts"
import { details, lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { plural, shellWord } from "../../../services/domain/text/wording.ts"
import { readBody } from "../../core/project/files.ts"
import { queryFields, queryResult, takeSnapshot, unreadableSource } from "../../core/project/snapshot.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { sourceResolve } from "./resolve.ts"
import { sourceSync } from "./sync.ts"

const warningsShown = 8

const contents = ({ counts }: SourceState) =>
  Object.entries(counts)
    .map(([kind, count]) => plural(count, kind === "work" ? "work item" : kind === "plan" ? "section" : kind))
    .join(", ") || "nothing"

const sourceTable = (sources: ReadonlyArray<SourceState>) =>
  table(sources.map((it) => [it.path, it.domain, it.role, it.freshness, `r${it.source_revision}`, contents(it)]))

const notes = (sources: ReadonlyArray<SourceState>, most: number) =>
  sources.flatMap(({ path, fault, warnings, warning_total }) => [
    ...[...(fault ? [fault] : []), ...warnings.slice(0, most)].map(
      (note) => `  ${placeOf(path, note)}: ${note.message} ${note.repair}`
    ),
    ...(warning_total > most ? [`  … ${warning_total - most} more: awr source show ${shellWord(path)}`] : [])
  ])

const list = defineOperation({
  name: "source list",
  description: "List the sources, with their faults and warnings",
  cli: { example: "awr source list" },
  input: Schema.Struct({}),
  output: Schema.Struct({ ...queryFields, sources: Schema.Array(SourceState) }),
  handler: () => Effect.map(takeSnapshot(), (snapshot) => ({ ...queryResult(snapshot), sources: snapshot.sources })),
  render: ({ sources }) =>
    lines(
      plural(sources.length, "source"),
      sourceTable(sources),
      section("Notes", notes(sources, warningsShown)),
      next("awr status")
    ),
  failure: unreadableSource
})

const scan = defineOperation({
  name: "source scan",
  description: "Say which sources differ from the index, without reindexing",
  cli: { example: "awr source scan" },
  input: Schema.Struct({}),
  output: Schema.Struct({
    ok: Schema.Boolean,
    project_revision: Schema.Number,
    sources: Schema.Array(Schema.Struct({ ...SourceState.fields, changed: Schema.Boolean })),
    changed_total: Schema.Number
  }),
  handler: Effect.fnUntraced(function* () {
    const outdated = yield* (yield* SourceIndex).outdated
    const { revision, sources } = yield* takeSnapshot({ cached: true })
    return {
      ok: true,
      project_revision: revision,
      sources: sources.map((source) =>
        outdated.includes(source.id)
          ? { ...source, freshness: "stale" as const, changed: true }
          : { ...source, changed: false }
      ),
      changed_total: outdated.length
    }
  }),
  render: ({ sources, changed_total }) =>
    lines(
      `${plural(changed_total, "source")} changed since the last indexing`,
      table(sources.map(({ path, changed }) => [path, changed ? "changed" : "unchanged"])),
      next(changed_total > 0 ? "awr source reindex" : "awr status")
    )
})

const reindex = defineOperation({
  name: "source reindex",
  description: "Reread the sources that have changed",
  cli: { example: "awr source reindex --force" },
  input: Schema.Struct({ force: flag("Reread every source") }),
  output: Schema.Struct({ ...queryFields, sources: Schema.Array(SourceState), reindexed: Texts, unchanged: Texts }),
  handler: Effect.fnUntraced(function* (input) {
    const snapshot = yield* takeSnapshot(input)
    const { sources, reread } = snapshot
    const paths = (changed: boolean) =>
      sources.filter(({ id }) => reread.includes(id) === changed).map(({ path }) => path)
    return { ...queryResult(snapshot), sources, reindexed: paths(true), unchanged: paths(false) }
  }),
  render: ({ sources, reindexed, unchanged }) =>
    lines(`${reindexed.length} reread, ${unchanged.length} unchanged`, sourceTable(sources), next("awr status")),
  failure: unreadableSource
})

const show = defineOperation({
  name: "source show",
  description: "Show one source",
  cli: { positionals: ["ref"], example: "awr source show RULES.md --content" },
  input: Schema.Struct({
    ref: required(Words, "Its path, locator or ID"),
    content: flag("Include the file's text"),
    max_bytes: maxBytes
  }),
  output: Schema.Struct({ ...queryFields, source: SourceState, content: Text }),
  handler: Effect.fnUntraced(function* ({ ref, content, max_bytes }) {
    const snapshot = yield* takeSnapshot()
    const source = snapshot.sources.find(({ id, path, locator }) =>
      [id, path, locator].includes(ref.replace(/^\.\/|\/$/g, ""))
    )
    if (!source)
      return yield* new NotFound({ message: `${ref} is not a source.`, hint: "See them all: awr source list" })
    return { ...queryResult(snapshot), source, content: content ? yield* readBody(source.path, max_bytes) : null }
  }),
  render: ({ source, content }) =>
    content ??
    lines(
      source.path,
      details({
        Role: `${source.role} ${source.domain}`,
        Adapter: source.adapter,
        State: `${source.freshness}, revision ${source.source_revision}`,
        Fingerprint: source.fingerprint,
        Holds: contents(source)
      }),
      section("Notes", notes([source], source.warnings.length)),
      next("awr status")
    )
})

export const operations = [list, scan, reindex, show, sourceSync, sourceResolve]
