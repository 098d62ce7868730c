import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { cached, limit, offset, optional, text, upTo } from "../../../services/domain/fields.ts"
import { FactKind, lineOf, SearchHit, shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next, table } from "../../../services/domain/text/layout.ts"
import { clip, plural } from "../../../services/domain/text/wording.ts"
import { HistoryKind, searchHistory } from "../../core/project/history-search.ts"
import { findWork, keyWord } from "../../core/project/lookup.ts"
import { queryFields, queryResult, sourceNotes, takeSnapshot, unreadableSource } from "../../core/project/snapshot.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { byOffset, cutKey, cutText, listView, offsetAfter, summarize, summaryFields } from "../../views/summary.ts"

const usualLimit = 10

const Hit = Schema.Struct({ ...SearchHit.fields, kind: Schema.Literal(...FactKind.literals, ...HistoryKind.literals) })

/** The part of a long text that has the first of the words. */
const excerpt = (text: string, query = "") => {
  const at = text.toLowerCase().indexOf(query.toLowerCase().split(/\s+/)[0] ?? "")
  return clip(at > 50 ? `…${text.slice(at - 20).toWellFormed()}` : text, 100)
}

const search = defineOperation({
  name: "search",
  description: "Search work, rules, decisions, notes and what earlier work saved",
  cli: { positionals: ["text"], flags: { kind: "type" }, example: 'awr search "tax receipt" --type work' },
  input: Schema.Struct({
    text: optional(upTo(4096), "Words that must all occur"),
    kind: optional(Schema.Literal(...Hit.fields.kind.literals, "work_item"), "Only this kind of thing"),
    status: text("Only things with this status"),
    work: text("Only this work item"),
    limit: limit(100, usualLimit),
    offset,
    cached,
    response_view: listView
  }),
  output: Schema.Struct({
    ...queryFields,
    hits: Schema.Array(Hit),
    total: Schema.Number,
    truncated: Schema.Boolean
  }),
  summary: {
    output: Schema.Struct({
      ...summaryFields,
      hits: Schema.Array(Hit.omit("source_ref")),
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
    const { text, status, limit = usualLimit, offset = 0 } = input
    const kind = input.kind === "work_item" ? "work" : input.kind
    const work = input.work ? (yield* findWork(input.work)).external_key : undefined
    const facts = Schema.is(HistoryKind)(kind)
      ? { hits: [], total: 0 }
      : yield* (yield* SourceIndex).search({ text, status, kind, work, limit, offset })
    // What the files say comes first.
    const history = text && !status ? yield* searchHistory({ text, kind, work }) : []
    const hits = [...facts.hits, ...history.slice(Math.max(0, offset - facts.total))].slice(0, limit)
    const total = facts.total + history.length
    return { ...queryResult(snapshot), hits, total, truncated: offset + hits.length < total }
  }),
  render: (output, { text }) => {
    const work = output.hits.find(({ kind }) => ["work", "checkpoint", "answer", "proof"].includes(kind))
    return lines(
      plural(output.total, "match", "matches") +
        (output.truncated ? `, ${output.hits.length} shown (--limit shows more)` : ""),
      table(
        output.hits.map((hit) => [
          hit.kind,
          hit.external_key.includes(hit.source_ref.path) ? "" : shortKey(hit.external_key),
          hit.status,
          ...(Schema.is(HistoryKind)(hit.kind) ? [excerpt(hit.title, text)] : [clip(hit.title, 60), lineOf(hit)])
        ])
      ),
      sourceNotes(output),
      next(work ? `awr work show ${keyWord(work.external_key)}` : "awr work list")
    )
  },
  failure: unreadableSource
})

export const operations = [search]
