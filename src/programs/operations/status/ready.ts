import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Organization, organizationReport } from "../../../services/domain/organization.ts"
import { findBranch } from "../branches.ts"
import { branch, cached, limit } from "../fields.ts"
import { defineOperation } from "../operation.ts"
import { queryFields, queryResult, sourceNotes, takeSnapshot, unreadableSource } from "../snapshot.ts"
import { lines, next, section } from "../text.ts"
import { WorkRow, workTable } from "../work/rows.ts"
import { organizationLines, organizationSummary } from "./organization-text.ts"
import { openQueues } from "./queues.ts"
import { orUnread, Unread, whyUnread } from "./unread.ts"

const usualLimit = 10
const blockedShown = 5

const ready = defineOperation({
  name: "ready",
  description: "List the work that is free to start, most urgent first",
  cli: { example: "awr ready --limit 20" },
  input: Schema.Struct({ limit: limit(100, usualLimit), branch, cached }),
  output: Schema.Struct({
    ...queryFields,
    ready: Schema.Array(WorkRow),
    ready_total: Schema.Number,
    blocked_total: Schema.Number,
    blocked_sample: Schema.Array(WorkRow),
    diagnostic_counts: Schema.Record({ key: Schema.String, value: Schema.UndefinedOr(Schema.Number) }),
    truncated: Schema.Boolean,
    organization: Organization
  }),
  refusal: Unread,
  handler: Effect.fnUntraced(
    function* (input) {
      const snapshot = yield* takeSnapshot(input)
      const { overview } = snapshot
      const queues = yield* openQueues(snapshot, (yield* findBranch(input.branch)).id)
      const ready = yield* queues.page("ready", { limit: input.limit ?? usualLimit })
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
        truncated: ready.length < ready_total,
        organization: organizationReport(snapshot)
      }
    },
    (read) => orUnread(read)
  ),
  render: (output) =>
    "ready" in output
      ? lines(
          `${output.ready_total} ready, ${output.blocked_total} open but not ready`,
          workTable(output.ready, { status: false }),
          output.truncated &&
            `  … ${output.ready_total - output.ready.length} more: awr status --queue ready --offset ${output.ready.length}`,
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
