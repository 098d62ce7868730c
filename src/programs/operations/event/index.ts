import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidInput, NotFound } from "../../../services/domain/errors.ts"
import { CallerPayload, Importance, isLifecycle, JournalEvent } from "../../../services/domain/events.ts"
import { Journal } from "../../../services/Journal.ts"
import { requireWithin, storedBodyBytes } from "../body.ts"
import { findBranch } from "../branches.ts"
import { actingSession } from "../caller.ts"
import { commit } from "../commit.ts"
import { branch, flag, optional, required, text, upTo, Words, writeFields, writtenFields } from "../fields.ts"
import { findWork } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { queryFields, queryResult, takeSnapshot } from "../snapshot.ts"
import { details, lines, next, section } from "../text.ts"
import { eventHistory, EventLine, eventLine } from "./history.ts"

const EventType = Schema.String.pipe(
  Schema.filter((type) => /^[A-Za-z0-9._:-]{1,128}$/.test(type) || "takes 1 to 128 letters, digits and . _ : -"),
  Schema.filter((type) => !isLifecycle(type) || "is a type that only AWR records")
)

const append = defineOperation({
  name: "event append",
  description: "Record something that happened",
  cli: {
    flags: { event_type: "type" },
    files: { payload: "root" },
    example: 'awr event append --type test.failed --summary "Tax test fails" --work CART-2 --expected-revision 12'
  },
  input: Schema.Struct({
    event_type: required(EventType, "The kind of event"),
    summary: required(upTo(8192), "What happened"),
    work: text("The work that it concerns"),
    session: text("The session that it happened in"),
    branch,
    importance: optional(Importance, "High and critical events reach the work's context (normal)"),
    payload: optional(CallerPayload, "Details, as a JSON object"),
    ...writeFields
  }),
  output: Schema.Struct({ ...writtenFields, event: JournalEvent }),
  handler: (input) =>
    commit({ name: "event append", input, despiteFaults: true }, () =>
      Effect.gen(function* () {
        const work = input.work && (yield* findWork(input.work)).external_key
        const session = input.session ? yield* actingSession(input, work) : undefined
        const { id: branch_id } = yield* findBranch(input.branch ?? session?.branch_id)
        if (session && session.branch_id !== branch_id) {
          return yield* new InvalidInput({ message: "That session is on another branch.", hint: "Leave out --branch." })
        }
        const { event_type, summary, importance, payload } = input
        const owner = { work: work ?? session?.work, session_id: session?.id, branch_id }
        return { event: yield* (yield* Journal).record({ ...owner, event_type, summary, importance, payload }) }
      })
    ),
  render: ({ event }) =>
    lines(`Recorded ${event.event_type} (revision ${event.project_revision})`, next("awr event history"))
})

const show = defineOperation({
  name: "event show",
  description: "Show one event",
  cli: { positionals: ["id"], example: "awr event show 12 --full" },
  input: Schema.Struct({
    id: required(Words, "Its ID or its project revision"),
    full: flag("Include its payload"),
    max_bytes: storedBodyBytes
  }),
  output: Schema.Struct({ ...queryFields, event: Schema.Union(JournalEvent, EventLine) }),
  handler: Effect.fnUntraced(function* ({ id, full, max_bytes }) {
    const snapshot = yield* takeSnapshot()
    const [event] = yield* (yield* Journal).events(
      /^\d{1,15}$/.test(id) ? { after: Number(id) - 1, before: Number(id) + 1 } : { id }
    )
    if (!event) return yield* new NotFound({ message: `There is no event ${id}.`, hint: "See them: awr event history" })
    if (full) yield* requireWithin(event.payload, max_bytes)
    return { ...queryResult(snapshot), event: full ? event : eventLine(event) }
  }),
  render: ({ event }) =>
    lines(
      `${event.event_type}: ${event.summary}`,
      details({
        Revision: event.project_revision,
        Time: new Date(event.created_at).toISOString(),
        Importance: event.importance,
        Work: event.work,
        Session: event.session_id
      }),
      section("Payload", "payload" in event ? [JSON.stringify(event.payload, null, 2)] : []),
      next("awr event history")
    )
})

export const operations = [append, show, eventHistory]
