// What `status` and `ready` take and give.
import * as Schema from "effect/Schema"
import { JournalEvent } from "../../../services/domain/events.ts"
import { Text, Texts } from "../../../services/domain/facts.ts"
import { Organization } from "../../../services/domain/organization.ts"
import { Proposal } from "../../../services/domain/records.ts"
import { between, branch, cached, optional, sourceSha, text, texts } from "../fields.ts"
import { queryFields } from "../snapshot.ts"
import { listView } from "../summary/view.ts"
import { WorkRow } from "../work/rows.ts"
import { OpenQueue } from "./queues.ts"

export const Counts = Schema.Record({ key: Schema.String, value: Schema.UndefinedOr(Schema.Number) })

export const StatusInput = Schema.Struct({
  view: optional(Schema.Literal("action", "full", "summary"), "How much to show (action)"),
  work: texts("Only this item"),
  goal: text("Only work linked to this goal"),
  milestone: text("Only work of this milestone"),
  queue: optional(OpenQueue, "Page through one queue"),
  offset: optional(between(0), "Skip this many entries of a queue"),
  page_size: optional(between(1, 1000), "Entries to show of each queue (5, or 20 with --queue)"),
  branch,
  source_sha: sourceSha,
  cached,
  response_view: listView
})

export const Status = Schema.Struct({
  ...queryFields,
  project: Schema.String,
  view: Schema.String,
  current: Schema.Array(WorkRow),
  ready: Schema.Array(WorkRow),
  waiting: Schema.Array(WorkRow),
  blocked: Schema.Array(WorkRow),
  current_total: Schema.Number,
  ready_count: Schema.Number,
  waiting_count: Schema.Number,
  blocked_count: Schema.Number,
  counts: Counts,
  suggested_work: Text,
  next_action: Schema.String,
  guidance: Schema.Struct({ when: Schema.String, next_action: Schema.String, recheck: Schema.String }),
  organization: Organization,
  history: Schema.Array(JournalEvent.pick("id", "project_revision", "event_type", "summary", "work")),
  pending_operations: Schema.Array(Proposal.pick("id", "action", "work", "path")),
  omissions: Counts,
  /** What `awr init --update` would offer to read. */
  new_sources: Texts
})

export const Ready = Schema.Struct({
  ...queryFields,
  ready: Schema.Array(WorkRow),
  ready_total: Schema.Number,
  blocked_total: Schema.Number,
  blocked_sample: Schema.Array(WorkRow),
  diagnostic_counts: Counts,
  truncated: Schema.Boolean,
  organization: Organization
})
