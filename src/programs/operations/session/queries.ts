import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { shortKey } from "../../../services/domain/projection.ts"
import { Checkpoint, Claim, Session, Wait } from "../../../services/domain/records.ts"
import { Journal } from "../../../services/Journal.ts"
import { latestSession } from "../caller.ts"
import { between, callerFields, flag, limit, optional, text } from "../fields.ts"
import { defineOperation } from "../operation.ts"
import { lastCheckpoint } from "../sessions.ts"
import { queryFields, queryResult, takeSnapshot } from "../snapshot.ts"
import { cutKey, cutText, listView, summarize, summaryFields } from "../summary/view.ts"
import { details, lines, next, numbered, section, table } from "../text.ts"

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

export const SessionFacts = Schema.Struct({
  session: Session,
  claims: Schema.Array(Claim),
  checkpoint: Schema.NullOr(Checkpoint),
  waits: Schema.Array(Wait)
})

export const factsOf = Effect.fnUntraced(function* (session: Session) {
  const journal = yield* Journal
  return {
    session,
    claims: yield* journal.list("claim", { session: session.id }),
    checkpoint: (yield* lastCheckpoint(session)) ?? null,
    waits: yield* journal.list(
      "wait",
      session.work ? { work: session.work, branch: session.branch_id } : { session: session.id }
    )
  }
})

export const factLines = ({ session, claims, checkpoint, waits }: typeof SessionFacts.Type) => [
  `Session ${session.id}: ${session.status}`,
  ...details({
    Agent: session.agent_id,
    Work: session.work && shortKey(session.work),
    Checkout: session.checkout,
    Claim: claims[0] && (claims[0].released_at === null ? claims[0].id : "released"),
    "Resumed from": session.predecessor_id,
    "Next action": checkpoint?.next_action
  }),
  ...section("Open loops", numbered(checkpoint?.open_loops ?? [])),
  ...section("Questions", table(waits.map(({ id, status, question, reply }) => [id, status, question, reply])))
]

export const sessionShow = defineOperation({
  name: "session show",
  description: "Show a session with its claims, last checkpoint and questions",
  cli: { positionals: ["session"], example: "awr session show ID" },
  input: Schema.Struct({ ...callerFields, session: text("Its ID (default: your latest)") }),
  output: Schema.Struct({ ...queryFields, ...SessionFacts.fields }),
  handler: Effect.fnUntraced(function* (input) {
    const snapshot = yield* takeSnapshot()
    return { ...queryResult(snapshot), ...(yield* factsOf(yield* latestSession(input))) }
  }),
  render: (output) => lines(factLines(output), next(`awr event history --session ${output.session.id}`))
})
