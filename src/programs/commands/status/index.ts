import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex, type WorkFilter } from "../../../services/SourceIndex.ts"
import { abridge, type Organization } from "../../../services/domain/organization/report.ts"
import { identifyCommands } from "../../../services/domain/planning/transitions.ts"
import { WorkStatus } from "../../../services/domain/sources/facts.ts"
import { isWritable } from "../../../services/domain/sources/manifest.ts"
import { openDoubts } from "../../core/project/identity.ts"
import { findGoalKey, findWork, keyWord } from "../../core/project/lookup.ts"
import { reportOn } from "../../core/project/organization.ts"
import { openQueues, workRow, type OpenQueue } from "../../core/project/queues.ts"
import { queryResult, takeSnapshot, unreadableSource } from "../../core/project/snapshot.ts"
import { findBranch } from "../../core/sessions/branches.ts"
import { openLeftovers } from "../../core/sessions/leftovers.ts"
import { openQuestions } from "../../core/sessions/questions.ts"
import { firstFree } from "../../core/sessions/start/choice.ts"
import { newSources } from "../../core/setup/lists/new-sources.ts"
import { pendingProposals } from "../../core/writes/proposals.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { organizationSummary } from "../../views/organization.ts"
import { orUnread, Unread, whyUnread } from "../../views/queues.ts"
import { renderStatus, StatusInput, StatusReport, StatusSummary, summarizeStatus } from "./view.ts"

const pageSizes = { action: 5, full: 100, summary: 0 }

const countByStatus = Effect.fnUntraced(function* (scope: WorkFilter) {
  const index = yield* SourceIndex
  const counts = yield* Effect.forEach(WorkStatus.literals, (status) =>
    Effect.map(index.countWork({ ...scope, status }), (count) => [status, count] as const)
  )
  return Object.fromEntries(counts.filter(([, count]) => count > 0))
})

const advice = (
  { state }: Organization,
  asking: string | null | undefined,
  unclear: string | undefined,
  inReview: number,
  startable: boolean
): readonly [string, string] => {
  if (state === "source_unreadable") return ["A source cannot be read", "awr source list"]
  if (asking) return ["A question waits for the user", `awr answer ${keyWord(asking)} TEXT`]
  if (unclear) return ["An edited item may be a known task", identifyCommands(unclear)]
  if (inReview > 0 && !startable) return ["Work waits for review", "awr review"]
  return startable
    ? ["Work is under way or free to start", "awr start"]
    : ["No work can be started", "awr intake inspect"]
}

const report = Effect.fnUntraced(function* (input: typeof StatusInput.Type) {
  const snapshot = yield* takeSnapshot(input)
  const { sources, passedOver = [] } = snapshot.project
  const { view = "action", offset = 0 } = input
  const scope = {
    keys: input.work && (yield* Effect.forEach(input.work, findWork)).map(({ external_key }) => external_key),
    goal: yield* findGoalKey(input.goal),
    milestone: input.milestone
  }
  const { id: branchId } = yield* findBranch(input.branch)
  const queues = yield* openQueues(snapshot, branchId, scope)
  const limit = input.page_size ?? (input.queue ? 20 : pageSizes[view])
  const queue = Effect.fnUntraced(function* (name: OpenQueue) {
    const rows = input.queue && input.queue !== name ? [] : yield* queues.page(name, { limit, offset })
    const total = yield* queues.total(name)
    return { rows, total, omitted: total - rows.length }
  })
  const [current, ready, waiting, blocked] = yield* Effect.all([
    queue("current"),
    queue("ready"),
    queue("waiting"),
    queue("blocked")
  ])

  const suggested = yield* firstFree(branchId, scope)
  const organization = yield* reportOn(snapshot, input)
  const [question] = yield* openQuestions(branchId)
  const [when, next_action] = advice(
    organization,
    question?.work,
    (yield* openDoubts)[0]?.key,
    snapshot.overview.inReview,
    suggested !== undefined || current.total > 0
  )
  const events = yield* (yield* Journal).events({ limit: view === "full" ? 20 : pageSizes[view] })
  return {
    ...queryResult(snapshot),
    project: snapshot.project.name,
    view,
    current: current.rows,
    ready: ready.rows,
    waiting: waiting.rows,
    blocked: blocked.rows,
    current_total: current.total,
    ready_count: ready.total,
    waiting_count: waiting.total,
    blocked_count: blocked.total,
    counts: scope.keys || scope.goal || scope.milestone ? yield* countByStatus(scope) : snapshot.overview.statuses,
    suggested_work: suggested?.external_key ?? null,
    next_action,
    guidance: { when, next_action, recheck: "After a source or a claim changes" },
    organization: view === "full" ? organization : abridge(organization, pageSizes[view]),
    history: events.map(({ id, project_revision, event_type, summary, work }) => ({
      id,
      project_revision,
      event_type,
      summary,
      work
    })),
    pending_operations: (yield* pendingProposals).map(({ id, action, work, path }) => ({ id, action, work, path })),
    unwritten_completions:
      snapshot.overview.notInLedger > 0
        ? yield* (yield* SourceIndex).countWork({ status: "completed", unwritten: true })
        : 0,
    in_review:
      snapshot.overview.inReview > 0
        ? (yield* (yield* SourceIndex).work({ inReview: true }, { limit: pageSizes.action })).map((work) =>
            workRow(work, new Map(), [])
          )
        : [],
    open_loops: (yield* openLeftovers()).map(({ work, open_loops }) => ({ work, open_loops })),
    in_review_total: snapshot.overview.inReview,
    verified_with_concerns: snapshot.overview.withConcerns,
    writes_allowed: sources.every((source) => source.domain !== "ledger" || isWritable(source)),
    new_sources: yield* newSources([...sources.map(({ path }) => path), ...passedOver]),
    omissions: { current: current.omitted, ready: ready.omitted, waiting: waiting.omitted, blocked: blocked.omitted }
  } satisfies typeof StatusReport.Type
})

const status = defineOperation({
  name: "status",
  description: "Show what is under way, ready, waiting and blocked",
  cli: { example: "awr status --goal checkout" },
  input: StatusInput,
  output: Schema.Union(StatusReport, Unread),
  summary: { output: StatusSummary, of: (output, { offset }) => summarizeStatus(output, offset) },
  handler: (input) => orUnread(report(input)),
  render: (output, input) =>
    "view" in output ? renderStatus(output, input) : organizationSummary(output.organization),
  failure: (output) => ("view" in output ? unreadableSource(output) : whyUnread(output))
})

export const operations = [status]
