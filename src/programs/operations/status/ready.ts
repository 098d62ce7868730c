import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { organizationReport } from "../../../services/domain/organization.ts"
import { findBranch } from "../branches.ts"
import { branch, cached, limit, offset } from "../fields.ts"
import { defineOperation } from "../operation.ts"
import { queryResult, sourceNotes, takeSnapshot, unreadableSource } from "../snapshot.ts"
import { listView } from "../summary/view.ts"
import { lines, next, section } from "../text.ts"
import { workTable } from "../work/rows.ts"
import { organizationLines, organizationSummary } from "./organization-text.ts"
import { openQueues } from "./queues.ts"
import { Ready } from "./shapes.ts"
import { ReadySummary, summarizeReady } from "./summaries.ts"
import { orUnread, Unread, whyUnread } from "./unread.ts"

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
