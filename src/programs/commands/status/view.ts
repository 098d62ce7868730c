import * as Schema from "effect/Schema"
import { between, branch, cached, optional, sourceShaField, text, texts } from "../../../services/domain/fields.ts"
import { JournalEvent } from "../../../services/domain/journal/events.ts"
import { Leftover, Proposal } from "../../../services/domain/journal/records.ts"
import { Organization } from "../../../services/domain/organization/report.ts"
import { Text, Texts, WorkStatus } from "../../../services/domain/sources/facts.ts"
import { allowWrites } from "../../../services/domain/sources/manifest.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { clip, plural, someOf } from "../../../services/domain/text/wording.ts"
import { OpenQueue, WorkRow } from "../../core/project/queues.ts"
import { queryFields, sourceNotes } from "../../core/project/snapshot.ts"
import { organizationLines } from "../../views/organization.ts"
import {
  briefOrganization,
  BriefOrganization,
  BriefRows,
  Tally,
  unreadSummary,
  UnreadSummary,
  type Unread
} from "../../views/queues.ts"
import { cutKey, cutText, listView, offsetAfter, summarize, summaryFields } from "../../views/summary.ts"
import { briefRow, workTable } from "../../views/work-rows.ts"

export const StatusInput = Schema.Struct({
  view: optional(Schema.Literal("action", "full", "summary"), "How much to show (action)"),
  work: texts("Only this item"),
  goal: text("Only work linked to this goal"),
  milestone: text("Only work of this milestone"),
  queue: optional(OpenQueue, "Page through one queue"),
  offset: optional(between(0), "Skip this many entries of a queue"),
  page_size: optional(between(1, 1000), "Entries to show of each queue (5, or 20 with --queue)"),
  branch,
  source_sha: sourceShaField,
  cached,
  response_view: listView
})

export const StatusReport = Schema.Struct({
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
  counts: Tally,
  suggested_work: Text,
  next_action: Schema.String,
  guidance: Schema.Struct({ when: Schema.String, next_action: Schema.String, recheck: Schema.String }),
  organization: Organization,
  history: Schema.Array(JournalEvent.pick("id", "project_revision", "event_type", "summary", "work")),
  pending_operations: Schema.Array(Proposal.pick("id", "action", "work", "path")),
  omissions: Tally,
  /** What `awr init --update` would offer to read. */
  new_sources: Texts,
  /** The completions that `awr source sync` would write. */
  unwritten_completions: Schema.Number,
  in_review: Schema.Array(WorkRow),
  in_review_total: Schema.Number,
  /** Those of completed work. */
  open_loops: Schema.Array(Leftover.omit("id")),
  verified_with_concerns: Schema.Number,
  /** AWR may write every ledger. */
  writes_allowed: Schema.Boolean
})

const shownLoops = 10

export const renderStatus = (output: typeof StatusReport.Type, { offset = 0 }: typeof StatusInput.Type) => {
  const queue = (name: OpenQueue, title: string, total: number) => {
    const shown = offset + output[name].length
    const more = `  … ${total - shown} more: awr status --queue ${name} --offset ${shown}`
    const rows = workTable(output[name], { status: false })
    return section(`${title} (${total})`, rows.length > 0 && shown < total ? [...rows, more] : rows)
  }
  const counts = WorkStatus.literals.flatMap((status) =>
    output.counts[status] ? `${output.counts[status]} ${status}` : []
  )
  const { source_completed, verified_completed } = output.organization
  const loops = output.open_loops.flatMap(({ work, open_loops }) =>
    open_loops.map((loop, at) => [shortKey(work), `${at + 1}. ${clip(loop, 160)}`])
  )
  return lines(
    `${output.project}: ${counts.join(", ") || (output.ok ? "no work" : "no work can be read")}`,
    queue("current", "Under way", output.current_total),
    section(`Held for review (${output.in_review_total}): awr review`, workTable(output.in_review, { status: false })),
    queue("ready", "Ready", output.ready_count),
    queue("waiting", "Waiting", output.waiting_count),
    queue("blocked", "Blocked", output.blocked_count),
    section("Left open by completed work; file each with awr add, or close it with awr work close-loop KEY N", [
      ...table(loops.slice(0, shownLoops)),
      ...(loops.length > shownLoops ? [`  … and ${loops.length - shownLoops} more`] : [])
    ]),
    "",
    source_completed > 0 &&
      `Verified: ${verified_completed} of the project's ${source_completed} completed${output.verified_with_concerns > 0 ? `, ${output.verified_with_concerns} with concerns: awr work list --status completed` : ""}`,
    output.unwritten_completions > 0 &&
      `${plural(output.unwritten_completions, "completion")} only in the journal. To write ${output.unwritten_completions > 1 ? "them" : "it"}: ${output.writes_allowed ? "" : `${allowWrites}, then `}awr source sync --accept`,
    organizationLines(output.organization),
    output.new_sources.length > 0 && `New, and not read yet: ${someOf(output.new_sources)}. See: awr init --update`,
    sourceNotes(output),
    next(output.next_action)
  )
}

export const StatusSummary = Schema.Union(
  Schema.Struct({
    ...summaryFields,
    ...StatusReport.pick("project", "current_total", "ready_count", "waiting_count", "blocked_count").fields,
    ...StatusReport.pick("counts", "suggested_work", "next_action", "omissions").fields,
    current: BriefRows,
    ready: BriefRows,
    waiting: BriefRows,
    blocked: BriefRows,
    /** For each queue that has more. */
    next_offsets: Tally,
    new_source_total: Schema.Number,
    organization: BriefOrganization
  }),
  UnreadSummary
)

export const summarizeStatus = (
  full: typeof StatusReport.Type | typeof Unread.Type,
  offset = 0
): typeof StatusSummary.Type => {
  if (!("view" in full)) return unreadSummary(full)
  const { current_total, ready_count, waiting_count, blocked_count } = full
  const totals = { current: current_total, ready: ready_count, waiting: waiting_count, blocked: blocked_count }
  // The queues take turns, so that a long one does not crowd out the others.
  const turns = OpenQueue.literals
    .flatMap((queue) => full[queue].map((row, at) => ({ queue, at, row })))
    .sort((a, b) => a.at - b.at)
  const body = (shown: number) => {
    const rowsOf = (queue: OpenQueue) =>
      turns.slice(0, shown).flatMap((turn) => (turn.queue === queue ? [briefRow(turn.row)] : []))
    const rows = {
      current: rowsOf("current"),
      ready: rowsOf("ready"),
      waiting: rowsOf("waiting"),
      blocked: rowsOf("blocked")
    }
    const perQueue = (count: (shown: number, total: number) => number | null) =>
      Object.fromEntries(
        OpenQueue.literals.map((queue) => [queue, count(rows[queue].length, totals[queue]) ?? undefined])
      )
    return {
      project: cutText(full.project),
      ...rows,
      ...{ current_total, ready_count, waiting_count, blocked_count },
      counts: full.counts,
      suggested_work: full.suggested_work && cutKey(full.suggested_work),
      next_action: cutKey(full.next_action),
      omissions: perQueue((shown, total) => total - shown),
      next_offsets: perQueue((shown, total) => offsetAfter(offset, shown, total)),
      new_source_total: full.new_sources.length,
      organization: briefOrganization(full.organization)
    }
  }
  return summarize(full, {
    rows: turns.length,
    body,
    nextPage: "Repeat with queue set to a name in next_offsets, and offset to its number.",
    alike: OpenQueue.literals
  })
}
