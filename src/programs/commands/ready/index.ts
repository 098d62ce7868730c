import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { branch, cached, limit, offset } from "../../../services/domain/fields.ts"
import { Organization, organizationReport } from "../../../services/domain/organization/report.ts"
import { lines, next, section } from "../../../services/domain/text/layout.ts"
import { openQueues, WorkRow } from "../../core/project/queues.ts"
import { queryFields, queryResult, sourceNotes, takeSnapshot, unreadableSource } from "../../core/project/snapshot.ts"
import { findBranch } from "../../core/sessions/branches.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { organizationLines, organizationSummary } from "../../views/organization.ts"
import {
  briefOrganization,
  BriefOrganization,
  BriefRows,
  orUnread,
  Tally,
  Unread,
  unreadSummary,
  UnreadSummary,
  whyUnread
} from "../../views/queues.ts"
import { byOffset, listView, offsetAfter, summarize, summaryFields } from "../../views/summary.ts"
import { briefRow, workTable } from "../../views/work-rows.ts"

export const Ready = Schema.Struct({
  ...queryFields,
  ready: Schema.Array(WorkRow),
  ready_total: Schema.Number,
  blocked_total: Schema.Number,
  blocked_sample: Schema.Array(WorkRow),
  diagnostic_counts: Tally,
  truncated: Schema.Boolean,
  organization: Organization
})

export const ReadySummary = Schema.Union(
  Schema.Struct({
    ...summaryFields,
    ...Ready.pick("ready_total", "blocked_total", "diagnostic_counts", "truncated").fields,
    ready: BriefRows,
    next_offset: Schema.NullOr(Schema.Number),
    organization: BriefOrganization
  }),
  UnreadSummary
)

export const summarizeReady = (full: typeof Ready.Type | typeof Unread.Type, offset = 0): typeof ReadySummary.Type => {
  if (!("ready" in full)) return unreadSummary(full)
  const { ready_total, blocked_total, diagnostic_counts } = full
  const rows = full.ready.map(briefRow)
  return summarize(full, {
    rows: rows.length,
    body: (shown) => ({
      ready: rows.slice(0, shown),
      ready_total,
      blocked_total,
      diagnostic_counts,
      truncated: offset + shown < ready_total,
      next_offset: offsetAfter(offset, shown, ready_total),
      organization: briefOrganization(full.organization)
    }),
    nextPage: byOffset
  })
}

const usualLimit = 10
const blockedShown = 5

const ready = defineOperation({
  name: "ready",
  description: "List the work that is free to start, most urgent first",
  cli: { example: "awr ready --limit 20" },
  input: Schema.Struct({ limit: limit(100, usualLimit), offset, branch, cached, response_view: listView }),
  output: Ready,
  refusal: Unread,
  summary: { output: ReadySummary, of: (output, { offset }) => summarizeReady(output, offset) },
  handler: Effect.fnUntraced(
    function* (input) {
      const snapshot = yield* takeSnapshot(input)
      const { overview } = snapshot
      const { limit = usualLimit, offset = 0 } = input
      const queues = yield* openQueues(snapshot, (yield* findBranch(input.branch)).id)
      const ready = yield* queues.page("ready", { limit, offset })
      const ready_total = yield* queues.total("ready")
      const others = yield* Effect.forEach(["blocked", "current", "waiting"] as const, (queue) =>
        queues.page(queue, { limit: blockedShown })
      )
      return {
        ...queryResult(snapshot),
        ready,
        ready_total,
        blocked_total: overview.total - (overview.queues["closed"] ?? 0) - ready_total,
        blocked_sample: others.flat().slice(0, blockedShown),
        diagnostic_counts: { ...overview.obstacles, ...(queues.claimed > 0 && { active_claim: queues.claimed }) },
        truncated: offset + ready.length < ready_total,
        organization: organizationReport(snapshot)
      }
    },
    (read) => orUnread(read)
  ),
  render: (output, { offset = 0 }) =>
    "ready" in output
      ? lines(
          `${output.ready_total} ready, ${output.blocked_total} open but not ready`,
          workTable(output.ready, { status: false }),
          output.truncated &&
            `  … ${output.ready_total - offset - output.ready.length} more: awr status --queue ready --offset ${offset + output.ready.length}`,
          output.ready_total === 0 ? section("Not ready", workTable(output.blocked_sample, { status: true })) : [],
          "",
          organizationLines(output.organization),
          sourceNotes(output),
          next(output.ready_total > 0 ? "awr start" : "awr status")
        )
      : organizationSummary(output.organization),
  failure: (output) => ("ready" in output ? unreadableSource(output) : whyUnread(output))
})

export const operations = [ready]
