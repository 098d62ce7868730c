import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { NotFound } from "../../../services/domain/errors.ts"
import { Cursor, flag, limit, maxBytes, optional, required, Words } from "../../../services/domain/fields.ts"
import { DecisionStatus, Text } from "../../../services/domain/sources/facts.ts"
import { Decision } from "../../../services/domain/sources/projection.ts"
import { details, lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { clip, shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { readBody } from "../../core/project/files.ts"
import { queryFields, queryResult, sourceNotes, takeSnapshot, unreadableSource } from "../../core/project/snapshot.ts"
import { withRevisions } from "../../core/project/source-marks.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { byCursor, cutKey, cutText, listView, offsetAfter, summarize, summaryFields } from "../../views/summary.ts"

const usualLimit = 30
const Revised = Schema.Struct({ ...Decision.fields, revision: Schema.Number })

const allDecisions = Effect.flatMap(SourceIndex, (index) => index.facts("decision")).pipe(
  Effect.flatMap((decisions) => withRevisions("decision", decisions))
)

const list = defineOperation({
  name: "decision list",
  description: "List the decision records",
  cli: { example: "awr decision list --status accepted" },
  input: Schema.Struct({
    status: optional(DecisionStatus, "Only decisions with this status"),
    limit: limit(1000, usualLimit),
    cursor: optional(Cursor, "Go on from an earlier page's next_cursor"),
    response_view: listView
  }),
  output: Schema.Struct({
    ...queryFields,
    items: Schema.Array(Revised.omit("decision", "rationale")),
    total: Schema.Number,
    next_cursor: Text
  }),
  summary: {
    output: Schema.Struct({
      ...summaryFields,
      items: Schema.Array(Revised.pick("external_key", "title", "status")),
      total: Schema.Number,
      next_cursor: Text
    }),
    of: (full, { cursor = "0" }) =>
      summarize(full, {
        rows: full.items.length,
        body: (shown) => ({
          items: full.items.slice(0, shown).map(({ external_key, title, status }) => ({
            external_key: cutKey(external_key),
            title: cutText(title),
            status
          })),
          total: full.total,
          next_cursor: offsetAfter(Number(cursor), shown, full.total)?.toString() ?? null
        }),
        nextPage: byCursor
      })
  },
  handler: Effect.fnUntraced(function* ({ status, limit = usualLimit, cursor }) {
    const snapshot = yield* takeSnapshot()
    const all = (yield* allDecisions).filter((decision) => status === undefined || decision.status === status)
    const end = Number(cursor ?? 0) + limit
    return {
      ...queryResult(snapshot),
      items: all.slice(end - limit, end).map(({ decision, rationale, ...item }) => item),
      total: all.length,
      next_cursor: end < all.length ? String(end) : null
    }
  }),
  render: ({ items, next_cursor, ...output }, { status }) =>
    lines(
      `${items.length} of ${output.total} decisions`,
      table(items.map((item) => [item.external_key, item.status, clip(item.title, 60)])),
      sourceNotes(output),
      next(
        next_cursor
          ? `awr decision list${status ? ` --status ${status}` : ""} --cursor ${next_cursor}`
          : items[0]
            ? `awr decision show ${shellWord(items[0].external_key)}`
            : "awr source list"
      )
    ),
  failure: unreadableSource
})

const show = defineOperation({
  name: "decision show",
  description: "Show one decision record",
  cli: { positionals: ["id"], example: "awr decision show 0001 --full" },
  input: Schema.Struct({
    id: required(Words, "Its ID or key, or a unique part of its key or title"),
    full: flag("Include the whole file"),
    max_bytes: maxBytes
  }),
  output: Schema.Struct({ ...queryFields, decision: Revised, content: Text }),
  handler: Effect.fnUntraced(function* ({ id, full, max_bytes }) {
    const snapshot = yield* takeSnapshot()
    const all = yield* allDecisions
    const exact = all.filter((it) => [it.id, it.external_key, it.source_ref.path].includes(id))
    const similar = all.filter((it) => `${it.external_key}\n${it.title}`.toLowerCase().includes(id.toLowerCase()))
    const [decision, ...others] = exact.length > 0 ? exact : similar
    if (!decision || others.length > 0) {
      const keys = someOf(similar.map(({ external_key }) => external_key))
      const message = decision ? `"${id}" matches several decisions: ${keys}.` : `No decision matches "${id}".`
      return yield* new NotFound({ message, hint: "See their keys: awr decision list" })
    }
    return {
      ...queryResult(snapshot),
      decision,
      content: full ? yield* readBody(decision.source_ref.path, max_bytes) : null
    }
  }),
  render: ({ decision, content }) =>
    content ??
    lines(
      decision.title,
      details({
        Status: decision.status,
        File: decision.source_ref.path,
        Date: decision.date,
        Deciders: decision.deciders.join(", "),
        "Applies to": [...decision.affected_keys, ...decision.paths].join(", ")
      }),
      section("Decision", decision.decision ? [decision.decision] : []),
      section("Rationale", decision.rationale ? [decision.rationale] : []),
      next(`awr decision show ${shellWord(decision.external_key)} --full`)
    ),
  failure: unreadableSource
})

export const operations = [list, show]
