import * as Schema from "effect/Schema"
import { MaybeBranch, MaybeSession, MaybeWork } from "../ids.ts"
import { Texts } from "../sources/facts.ts"
import type { Attempt } from "./attempts.ts"
import type { Execution } from "./executions.ts"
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
  work: MaybeWork,
  session_id: MaybeSession,
  branch_id: MaybeBranch,
  payload: Payload,
  created_at: Schema.Number
})
export type JournalEvent = typeof JournalEvent.Type

const workEvents = [
  ...(["progressed", "blocked", "unblocked", "cancelled", "reopened", "completed"] as const),
  ...(["created", "edited", "activated", "handed_off", "carried_over"] as const)
]

/** The types that AWR writes. Reading takes any, since a newer AWR or a caller may have written others. */
export type OwnEventType =
  | `attempt.${Attempt["state"]}`
  | `branch.${"created" | "switched"}`
  | `checkpoint.${"saved" | "loops_closed"}`
  | `claim.${"acquired" | "released"}`
  | `client.${"observed" | "compaction_observed" | "handoff_deferred"}`
  | "context.delivered"
  | "evidence.recorded"
  | `execution.${Execution["status"] | "abandoned"}`
  | "management.assessed"
  | `migration.${"fixture_drill_ok" | "applied" | "actor_classified" | "session_imported" | "checkpoint_imported"}`
  | `proposal.${"created" | "applied" | "conflict" | "failed" | "keys_reserved" | "recovered"}`
  | `review.${"approved" | "changes_requested"}`
  | `session.${"started" | "resumed" | "moved" | "ended" | "repaired"}`
  | `source.${"registered" | "changed" | "followed" | "journal_moved"}`
  | `wait.${"opened" | "answered" | "cancelled"}`
  | `work.${(typeof workEvents)[number]}`

/** An event carries the new state of each record that it changes, so replaying the events rebuilds them all. */
export interface EventDraft
  extends
    Pick<JournalEvent, "summary">,
    Partial<Pick<JournalEvent, "id" | "importance" | "work" | "session_id" | "branch_id" | "payload">> {
  readonly event_type: OwnEventType | CallerEventType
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
  /^(session|claim|context|checkpoint|proposal|source|client|wait|management|migration|execution|attempt)\./.test(type)

/** The types that state what AWR itself did. A caller cannot append them. */
export const isLifecycle = (type: string) =>
  isRoutine(type) || workEvents.some((name) => type === `work.${name}`) || /^(evidence|branch)\./.test(type)

export const CallerEventType = Schema.String.pipe(
  Schema.filter((type) => /^[A-Za-z0-9._:-]{1,128}$/.test(type) || "takes 1 to 128 letters, digits and . _ : -"),
  Schema.filter((type) => !isLifecycle(type) || "is a type that only AWR records"),
  Schema.brand("CallerEventType"),
  Schema.typeSchema
)
export type CallerEventType = typeof CallerEventType.Type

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
