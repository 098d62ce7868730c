// `status` and `ready` in the summary view.
import * as Schema from "effect/Schema"
import { Organization } from "../../../services/domain/organization.ts"
import { byOffset, cutKey, cutText, offsetAfter, summarize, summaryFields } from "../summary/view.ts"
import { BriefRow, briefRow } from "../summary/work-rows.ts"
import { OpenQueue } from "./queues.ts"
import { Counts, Ready, Status } from "./shapes.ts"
import type { Unread } from "./unread.ts"

const State = Organization.pick("state", "gap_total")
const stateOf = ({ state, gap_total }: Organization) => ({ state, gap_total })

const UnreadSummary = Schema.Struct({ ok: Schema.Literal(false), organization: State })
const unreadSummary = ({ ok, organization }: typeof Unread.Type) => ({ ok, organization: stateOf(organization) })

const Rows = Schema.Array(BriefRow)

export const ReadySummary = Schema.Union(
  Schema.Struct({
    ...summaryFields,
    ...Ready.pick("ready_total", "blocked_total", "diagnostic_counts", "truncated").fields,
    ready: Rows,
    next_offset: Schema.NullOr(Schema.Number),
    organization: State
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
      organization: stateOf(full.organization)
    }),
    nextPage: byOffset
  })
}

export const StatusSummary = Schema.Union(
  Schema.Struct({
    ...summaryFields,
    ...Status.pick("project", "current_total", "ready_count", "waiting_count", "blocked_count").fields,
    ...Status.pick("counts", "suggested_work", "next_action", "omissions").fields,
    current: Rows,
    ready: Rows,
    waiting: Rows,
    blocked: Rows,
    /** For each queue that has more. */
    next_offsets: Counts,
    new_source_total: Schema.Number,
    organization: State
  }),
  UnreadSummary
)

export const summarizeStatus = (
  full: typeof Status.Type | typeof Unread.Type,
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
      organization: stateOf(full.organization)
    }
  }
  return summarize(full, {
    rows: turns.length,
    body,
    nextPage: "Repeat with queue set to a name in next_offsets, and offset to its number.",
    alike: OpenQueue.literals
  })
}
