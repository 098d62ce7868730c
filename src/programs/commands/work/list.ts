import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { branch, cached, Cursor, limit, optional, text } from "../../../services/domain/fields.ts"
import { Text, WorkStatus } from "../../../services/domain/sources/facts.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { findGoalKey } from "../../core/project/lookup.ts"
import { workRow, WorkRow } from "../../core/project/queues.ts"
import { queryFields, queryResult, sourceNotes, takeSnapshot, unreadableSource } from "../../core/project/snapshot.ts"
import { withRevisions } from "../../core/project/source-marks.ts"
import { findBranch } from "../../core/sessions/branches.ts"
import { holdingsOn } from "../../core/sessions/holdings.ts"
import { openQuestions } from "../../core/sessions/questions.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { byCursor, listView, offsetAfter, summarize, summaryFields } from "../../views/summary.ts"
import { briefRow, BriefRow, workTable } from "../../views/work-rows.ts"

const usualLimit = 25

export const workList = defineOperation({
  name: "work list",
  description: "List work items in the order of their files",
  cli: { example: "awr work list --status planned" },
  input: Schema.Struct({
    status: optional(WorkStatus, "Only work with this status"),
    goal: text("Only work linked to this goal"),
    limit: limit(1000, usualLimit),
    cursor: optional(Cursor, "Go on from an earlier page's next_cursor"),
    branch,
    cached,
    response_view: listView
  }),
  output: Schema.Struct({
    ...queryFields,
    items: Schema.Array(Schema.Struct({ ...WorkRow.fields, revision: Schema.Number })),
    total: Schema.Number,
    next_cursor: Text
  }),
  summary: {
    output: Schema.Struct({
      ...summaryFields,
      items: Schema.Array(Schema.Struct({ ...BriefRow.fields, queue: WorkRow.fields.queue })),
      total: Schema.Number,
      next_cursor: Text
    }),
    of: (full, { cursor = "0" }) =>
      summarize(full, {
        rows: full.items.length,
        body: (shown) => ({
          items: full.items.slice(0, shown).map((row) => ({ ...briefRow(row), queue: row.queue })),
          total: full.total,
          next_cursor: offsetAfter(Number(cursor), shown, full.total)?.toString() ?? null
        }),
        nextPage: byCursor
      })
  },
  handler: Effect.fnUntraced(function* (input) {
    const snapshot = yield* takeSnapshot(input)
    const index = yield* SourceIndex
    const filter = { status: input.status, goal: yield* findGoalKey(input.goal) }
    const offset = Number(input.cursor ?? 0)
    const page = yield* index.work(filter, { limit: input.limit ?? usualLimit, offset, inFileOrder: true })
    const branchId = (yield* findBranch(input.branch)).id
    const holdings = yield* holdingsOn(branchId)
    const questions = yield* openQuestions(branchId)
    const total = yield* index.countWork(filter)
    return {
      ...queryResult(snapshot),
      items: yield* withRevisions(
        "work",
        page.map((work) => workRow(work, holdings, questions))
      ),
      total,
      next_cursor: offset + page.length < total ? String(offset + page.length) : null
    }
  }),
  render: (output, { status, goal, limit }) => {
    const flags = Object.entries({ status, goal, limit, cursor: output.next_cursor })
      .flatMap(([name, value]) => (value ? `--${name} ${shellWord(String(value))}` : []))
      .join(" ")
    return lines(
      `${output.items.length} of ${output.total} work items`,
      workTable(output.items, { status: true }),
      sourceNotes(output),
      next(output.next_cursor ? `awr work list ${flags}` : "awr work show KEY")
    )
  },
  failure: unreadableSource
})
