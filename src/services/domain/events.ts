import * as Schema from "effect/Schema"
import { Text, Texts } from "./facts.ts"
import type { Put, Session } from "./records.ts"

export const eventVersion = 1

export const Importance = Schema.Literal("low", "normal", "high", "critical")
export type Importance = typeof Importance.Type

export const Payload = Schema.Record({ key: Schema.String, value: Schema.Unknown })

export const JournalEvent = Schema.Struct({
  id: Schema.String,
  version: Schema.Number,
  project_revision: Schema.Number,
  event_type: Schema.String,
  summary: Schema.String,
  importance: Importance,
  work: Text,
  session_id: Text,
  branch_id: Text,
  payload: Payload,
  created_at: Schema.Number
})
export type JournalEvent = typeof JournalEvent.Type

/** An event carries the new state of each record that it changes, so replaying the events rebuilds them all. */
export interface EventDraft
  extends
    Pick<JournalEvent, "event_type" | "summary">,
    Partial<Pick<JournalEvent, "id" | "importance" | "work" | "session_id" | "branch_id" | "payload">> {
  readonly puts?: ReadonlyArray<Put>
}

/** The fields that tie an event or a record to a session and its work. */
export const bySession = (session: Session) => ({
  work: session.work,
  session_id: session.id,
  branch_id: session.branch_id
})

/** AWR's own bookkeeping, which tells the next agent nothing that the context does not. */
export const isRoutine = (type: string) =>
  /^(session|claim|context|checkpoint|proposal|source|client|wait|management|migration|execution)\./.test(type)

const workLifecycle =
  /^work\.(progressed|blocked|unblocked|cancelled|reopened|completed|created|edited|activated|handed_off|carried_over)$/

/** The types that state what AWR itself did. A caller cannot append them. */
export const isLifecycle = (type: string) =>
  isRoutine(type) || workLifecycle.test(type) || /^(evidence|branch)\./.test(type)

const textKeys = Schema.Literal(
  ...([
    "status",
    "error_code",
    "tool",
    "operation",
    "command",
    "report",
    "detail",
    "body",
    "stdout",
    "stderr"
  ] as const),
  ...(["source_id", "artifact_id", "checkpoint_id", "evidence_id"] as const)
)

export const CallerPayload = Schema.partial(
  Schema.extend(
    Schema.Record({ key: textKeys, value: Schema.String }),
    Schema.Struct({
      exit_code: Schema.Number,
      duration_ms: Schema.Number,
      count: Schema.Number,
      attempt: Schema.Number,
      changed_entities: Texts,
      tags: Texts,
      metrics: Schema.Record({ key: Schema.String, value: Schema.Number })
    })
  )
)
