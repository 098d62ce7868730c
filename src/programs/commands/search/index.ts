import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { cached, limit, offset, optional, text, upTo } from "../../../services/domain/fields.ts"
import { FactKind, lineOf, SearchHit, shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next, table } from "../../../services/domain/text/layout.ts"
import { clip, plural } from "../../../services/domain/text/wording.ts"
import { findWork, keyWord } from "../../core/project/lookup.ts"
import { queryFields, queryResult, sourceNotes, takeSnapshot, unreadableSource } from "../../core/project/snapshot.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { byOffset, cutKey, cutText, listView, offsetAfter, summarize, summaryFields } from "../../views/summary.ts"

const usualLimit = 10

const search = defineOperation({
  name: "search",
  description: "Search work, goals, plans, rules and decisions",
  cli: { positionals: ["text"], flags: { kind: "type" }, example: 'awr search "tax receipt" --type work' },
  input: Schema.Struct({
    text: optional(upTo(4096), "Words that must all occur"),
    kind: optional(Schema.Literal(...FactKind.literals, "work_item"), "Only this kind of thing"),
    status: text("Only things with this status"),
    work: text("Only this work item"),
    limit: limit(100, usualLimit),
    offset,
    cached,
    response_view: listView
  }),
  output: Schema.Struct({
    ...queryFields,
    hits: Schema.Array(SearchHit),
    total: Schema.Number,
    truncated: Schema.Boolean
  }),
  summary: {
    output: Schema.Struct({
      ...summaryFields,
      hits: Schema.Array(SearchHit.omit("source_ref")),
      total: Schema.Number,
      truncated: Schema.Boolean,
      next_offset: Schema.NullOr(Schema.Number)
    }),
    of: (full, { offset = 0 }) =>
      summarize(full, {
        rows: full.hits.length,
        body: (shown) => ({
          hits: full.hits.slice(0, shown).map(({ kind, external_key, title, status }) => ({
            kind,
            external_key: cutKey(external_key),
            title: cutText(title),
            status: status && cutText(status)
          })),
          total: full.total,
          truncated: offset + shown < full.total,
          next_offset: offsetAfter(offset, shown, full.total)
        }),
        nextPage: byOffset
      })
  },
  handler: Effect.fnUntraced(function* (input) {
    const snapshot = yield* takeSnapshot(input)
    const { hits, total } = yield* (yield* SourceIndex).search({
      text: input.text,
      status: input.status,
      kind: input.kind === "work_item" ? "work" : input.kind,
      work: input.work ? (yield* findWork(input.work)).external_key : undefined,
      limit: input.limit ?? usualLimit,
      offset: input.offset
    })
    return { ...queryResult(snapshot), hits, total, truncated: (input.offset ?? 0) + hits.length < total }
  }),
  render: (output) => {
    const work = output.hits.find(({ kind }) => kind === "work")
    return lines(
      plural(output.total, "match", "matches") +
        (output.truncated ? `, ${output.hits.length} shown (--limit shows more)` : ""),
      table(
        output.hits.map((hit) => [
          hit.kind,
          hit.external_key.includes(hit.source_ref.path) ? "" : shortKey(hit.external_key),
          hit.status,
          clip(hit.title, 60),
          lineOf(hit)
        ])
      ),
      sourceNotes(output),
      next(work ? `awr work show ${keyWord(work.external_key)}` : "awr work list")
    )
  },
  failure: unreadableSource
})

export const operations = [search]
