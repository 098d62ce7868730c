import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../../services/Journal.ts"
import { between, callerFields, flag, limit, optional, text } from "../../../services/domain/fields.ts"
import { Session } from "../../../services/domain/journal/records.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next, table } from "../../../services/domain/text/layout.ts"
import { queryFields, queryResult, takeSnapshot } from "../../core/project/snapshot.ts"
import { latestSession } from "../../core/sessions/caller.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { factLines, sessionFacts, SessionFacts } from "../../views/sessions.ts"
import { cutKey, cutText, listView, summarize, summaryFields } from "../../views/summary.ts"

export const sessionList = defineOperation({
  name: "session list",
  description: "List sessions, newest first",
  cli: { example: "awr session list --active" },
  input: Schema.Struct({
    active: flag("Only active sessions"),
    limit: limit(1000, 20),
    before_revision: optional(between(0), "Only sessions started before this project revision"),
    response_view: listView
  }),
  output: Schema.Struct({ ...queryFields, sessions: Schema.Array(Session), total: Schema.Number }),
  summary: {
    output: Schema.Struct({
      ...summaryFields,
      sessions: Schema.Array(Session.pick("id", "status", "agent_id", "work", "started_revision")),
      total: Schema.Number
    }),
    of: (full) =>
      summarize(full, {
        rows: full.sessions.length,
        body: (shown) => ({
          sessions: full.sessions.slice(0, shown).map(({ id, status, agent_id, work, started_revision }) => ({
            id,
            status,
            agent_id: cutText(agent_id),
            work: work && cutKey(work),
            started_revision
          })),
          total: full.total
        }),
        nextPage: "While total is more than is shown, repeat with before_revision set to the last started_revision."
      })
  },
  handler: Effect.fnUntraced(function* ({ active, limit = 20, before_revision }) {
    const snapshot = yield* takeSnapshot()
    const journal = yield* Journal
    const filter = { open: active || undefined, before: before_revision }
    return {
      ...queryResult(snapshot),
      sessions: yield* journal.list("session", { ...filter, limit }),
      total: yield* journal.count("session", filter)
    }
  }),
  render: ({ sessions, total }, { active }) =>
    lines(
      `${sessions.length} of ${total} sessions`,
      table(sessions.map(({ id, status, agent_id, work }) => [id, status, agent_id, work && shortKey(work)])),
      next(
        sessions.length < total
          ? `awr session list${active ? " --active" : ""} --before-revision ${sessions.at(-1)?.started_revision}`
          : "awr session show ID"
      )
    )
})

export const sessionShow = defineOperation({
  name: "session show",
  description: "Show a session with its claims, last checkpoint and questions",
  cli: { positionals: ["session"], example: "awr session show ID" },
  input: Schema.Struct({ ...callerFields, session: text("Its ID (default: your latest)") }),
  output: Schema.Struct({ ...queryFields, ...SessionFacts.fields }),
  handler: Effect.fnUntraced(function* (input) {
    const snapshot = yield* takeSnapshot()
    return { ...queryResult(snapshot), ...(yield* sessionFacts(yield* latestSession(input))) }
  }),
  render: (output) => lines(factLines(output), next(`awr event history --session ${output.session.id}`))
})
