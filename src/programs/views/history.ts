// Paging through events, for `event history` and `work history`.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../services/Journal.ts"
import { between, branch, Cursor, flag, limit, optional, text, workKey } from "../../services/domain/fields.ts"
import { SessionId } from "../../services/domain/ids.ts"
import { Importance, JournalEvent } from "../../services/domain/journal/events.ts"
import { Text } from "../../services/domain/sources/facts.ts"
import { shortKey } from "../../services/domain/sources/projection.ts"
import { lines, next, table } from "../../services/domain/text/layout.ts"
import { clip } from "../../services/domain/text/wording.ts"
import { findWorkKey } from "../core/project/lookup.ts"
import { queryFields, queryResult, takeSnapshot } from "../core/project/snapshot.ts"
import { findBranch } from "../core/sessions/branches.ts"
import { defineOperation } from "../runtime/operation.ts"
import { byCursor, cutKey, cutText, listView, summarize, summaryFields } from "./summary.ts"

const usualLimit = 20

const Filters = Schema.Struct({
  session: text("Only this session's events"),
  event_type: text("Only events of this type"),
  importance: optional(Importance, "Only events of this importance"),
  containing: text("Only events whose summary holds this text"),
  after_revision: optional(between(0), "Only events after this project revision"),
  branch,
  all_branches: flag("Events of every branch"),
  cursor: optional(Cursor, "Go on from an earlier page's next_cursor"),
  limit: limit(1000, usualLimit),
  response_view: listView
})

export const EventLine = JournalEvent.omit("payload")
export const eventLine = ({ payload, ...line }: JournalEvent): typeof EventLine.Type => line

export const eventTable = (events: ReadonlyArray<typeof EventLine.Type>) =>
  table(
    events.map((event) => [
      event.project_revision,
      new Date(event.created_at).toISOString().slice(0, 16).replace("T", " "),
      event.event_type,
      event.work && shortKey(event.work),
      clip(event.summary, 70)
    ])
  )

const History = Schema.Struct({ ...queryFields, events: Schema.Array(EventLine), next_cursor: Text })

export const history = Effect.fnUntraced(function* (input: typeof Filters.Type & { readonly work?: string }) {
  const snapshot = yield* takeSnapshot()
  const most = input.limit ?? usualLimit
  const found = yield* (yield* Journal).events({
    work: input.work ? yield* findWorkKey(input.work) : undefined,
    session: input.session === undefined ? undefined : SessionId.make(input.session),
    type: input.event_type,
    importance: input.importance,
    containing: input.containing,
    branch: input.all_branches ? undefined : (yield* findBranch(input.branch)).id,
    after: input.after_revision,
    before: input.cursor === undefined ? undefined : Number(input.cursor),
    limit: most + 1
  })
  const events = found.slice(0, most).map(eventLine)
  return {
    ...queryResult(snapshot),
    events,
    next_cursor: found.length > most ? String(events.at(-1)?.project_revision) : null
  }
})

const summary = {
  output: Schema.Struct({
    ...summaryFields,
    events: Schema.Array(JournalEvent.pick("project_revision", "event_type", "work", "summary")),
    next_cursor: Text
  }),
  of: (full: typeof History.Type) =>
    summarize(full, {
      rows: full.events.length,
      body: (shown) => ({
        events: full.events.slice(0, shown).map(({ project_revision, event_type, work, summary }) => ({
          project_revision,
          event_type: cutText(event_type),
          work: work && cutKey(work),
          summary: cutText(summary)
        })),
        next_cursor: shown < full.events.length ? String(full.events[shown - 1]?.project_revision) : full.next_cursor
      }),
      nextPage: byCursor
    })
}

const render = ({ events, next_cursor }: typeof History.Type) =>
  lines(
    events.length === 0 ? "No events." : "Newest first, in UTC",
    eventTable(events),
    next(next_cursor ? `the same command with --cursor ${next_cursor}` : "awr event show REVISION --full")
  )

export const eventHistory = defineOperation({
  name: "event history",
  description: "List events, newest first",
  cli: { flags: { event_type: ["event-type", "type"] }, example: "awr event history --after-revision 12" },
  input: Schema.Struct({ work: text("Only this work's events"), ...Filters.fields }),
  output: History,
  summary,
  handler: history,
  render
})

export const workHistory = defineOperation({
  name: "work history",
  description: "List what happened to a work item, newest first",
  cli: { positionals: ["work"], example: "awr work history CART-2" },
  input: Schema.Struct({ work: workKey, ...Filters.fields }),
  output: History,
  summary,
  handler: history,
  render
})
