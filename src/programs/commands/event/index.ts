import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../../services/Journal.ts"
import { NotFound } from "../../../services/domain/errors.ts"
import {
  branch,
  flag,
  optional,
  required,
  storedBodyBytes,
  text,
  upTo,
  Words,
  writeFields,
  writtenFields
} from "../../../services/domain/fields.ts"
import { CallerEventType, CallerPayload, Importance, JournalEvent } from "../../../services/domain/journal/events.ts"
import { details, lines, next, section } from "../../../services/domain/text/layout.ts"
import { appendEvent } from "../../core/journal/events.ts"
import { requireWithin } from "../../core/project/files.ts"
import { queryFields, queryResult, takeSnapshot } from "../../core/project/snapshot.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { eventHistory, eventLine, EventLine } from "../../views/history.ts"

const append = defineOperation({
  name: "event append",
  description: "Record something that happened",
  cli: {
    flags: { event_type: "type" },
    files: { payload: "root" },
    example: 'awr event append --type test.failed --summary "Tax test fails" --work CART-2 --expected-revision 12'
  },
  input: Schema.Struct({
    event_type: required(CallerEventType, "The kind of event"),
    summary: required(upTo(8192), "What happened"),
    work: text("The work that it concerns"),
    session: text("The session that it happened in"),
    branch,
    importance: optional(Importance, "High and critical events reach the work's context (normal)"),
    payload: optional(CallerPayload, "Details, as a JSON object"),
    ...writeFields
  }),
  output: Schema.Struct({ ...writtenFields, event: JournalEvent }),
  handler: appendEvent,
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
