// What happened in a period, on a branch or to one task.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { limits } from "../../../services/domain/limits.ts"
import { TaskOutcome, sumOfKnown, type ReportNeed, type WorkReport } from "../../../services/domain/report/report.ts"
import {
  agentsOf,
  isWorkOf,
  needsOf,
  summaryOf,
  type TaskFacts,
  taskOutcome
} from "../../../services/domain/report/task.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { Git } from "../../../services/Git.ts"
import { findWorkKey } from "../project/lookup.ts"
import { queryResult, takeSnapshot } from "../project/snapshot.ts"
import { taskReport } from "./details.ts"
import { readTaskFacts } from "./facts.ts"
import { standingTasks, startOfPeriod, workedOnSince } from "./period.ts"
import { storyOf } from "./story.ts"

export interface ReportRequest {
  readonly work?: string
  readonly since?: string
  readonly base?: string
  readonly agent?: string
  /** How many tasks to give in full. */
  readonly limit: number
}

const rankOf = (outcome: ReportNeed["kind"]) => (outcome === "audit" ? Infinity : TaskOutcome.literals.indexOf(outcome))

/** The tasks that one merge brings in are one need. */
const gravestFirst = (needs: ReadonlyArray<ReportNeed>): ReadonlyArray<ReportNeed> =>
  Object.values(Arr.groupBy(needs, ({ kind, text, command }) => `${kind} ${text} ${command}`))
    .map((alike) => ({ ...alike[0], work: alike.flatMap(({ work }) => work) }))
    .sort((a, b) => rankOf(a.kind) - rankOf(b.kind))

interface Selection extends Pick<WorkReport, "since" | "story" | "range"> {
  readonly listed: ReadonlyArray<TaskFacts>
  /** These are not listed, and may need a person all the same. */
  readonly earlier: ReadonlyArray<TaskFacts>
}

const select = Effect.fnUntraced(function* ({ work, base, since = "1d" }: ReportRequest) {
  if (work !== undefined) {
    const listed = yield* readTaskFacts([yield* findWorkKey(work)])
    return { since: null, listed, earlier: [], story: listed[0] && (yield* storyOf(listed[0])) }
  }
  if (base !== undefined) {
    const { readRange } = yield* Effect.promise(() => import("./range.ts"))
    const { facts, range } = yield* readRange(base)
    return { since: null, listed: facts, earlier: [], range }
  }
  const start = yield* startOfPeriod(since)
  const keys = yield* workedOnSince(start)
  const [earlier, recent] = Arr.partition(yield* readTaskFacts([...keys, ...(yield* standingTasks)]), ({ key }) =>
    keys.has(key)
  )
  const lastAt = (task: TaskFacts) => task.last_at ?? task.ending?.at ?? 0
  const listed = recent.sort((a, b) => rankOf(taskOutcome(a)) - rankOf(taskOutcome(b)) || lastAt(b) - lastAt(a))
  return { since: start, listed, earlier }
})

export const reportOnWork = Effect.fnUntraced(function* (request: ReportRequest) {
  const snapshot = yield* takeSnapshot()
  const { listed: all, earlier, ...scope }: Selection = yield* select(request)
  const isWanted = (task: TaskFacts) => request.agent === undefined || isWorkOf(request.agent, task)
  const listed = all.filter(isWanted)
  const summaries = listed.map(summaryOf)
  const needs = gravestFirst([
    ...[...listed, ...earlier.filter(isWanted)].flatMap(needsOf),
    ...(scope.range?.problems ?? []).map((text): ReportNeed => ({
      kind: "audit",
      work: [],
      text,
      command: `awr audit --base ${shellWord(request.base ?? "")}`
    }))
  ])
  const report: WorkReport = {
    ...scope,
    branch: (yield* (yield* Git).branch) ?? null,
    needs: needs.slice(0, limits.sample),
    need_total: needs.length,
    tasks: yield* Effect.forEach(listed.slice(0, request.limit), taskReport),
    task_total: listed.length,
    outcomes: TaskOutcome.literals
      .map((outcome) => ({ outcome, count: summaries.filter((it) => it.outcome === outcome).length }))
      .filter(({ count }) => count > 0),
    tokens: sumOfKnown(summaries.map(({ tokens }) => tokens)),
    cost_usd: sumOfKnown(summaries.map(({ cost_usd }) => cost_usd)),
    agents: [...new Set(all.flatMap(agentsOf))].sort()
  }
  return { ...queryResult(snapshot), ...report }
})
