// Work items as lists show them.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { SourceIndex, type Page, type WorkFilter } from "../../../services/SourceIndex.ts"
import type { OnBranch } from "../../../services/domain/ids.ts"
import type { Holding } from "../../../services/domain/journal/claims.ts"
import type { Wait } from "../../../services/domain/journal/records.ts"
import { isOnlyOutOfTurn, Obstacle, Queue, Work } from "../../../services/domain/sources/projection.ts"
import { claimView, ClaimView, holdingsOn } from "../sessions/holdings.ts"
import { openQuestions } from "../sessions/questions.ts"
import type { Snapshot } from "./snapshot.ts"

export const WorkRow = Schema.Struct({
  ...Work.pick("id", "external_key", "title", "status", "raw_status", "priority", "owner", "parent", "next_action")
    .fields,
  ...Work.pick("pending", "completion", "concerns", "landing", "review", "executable", "source_ref").fields,
  /** With claims and questions taken into account. */
  queue: Queue,
  ready: Schema.Boolean,
  diagnostics: Schema.Array(Obstacle),
  claim: Schema.NullOr(ClaimView)
})
export type WorkRow = typeof WorkRow.Type

/** Where work stands once it is held or asks a question. */
export const queueOnceTaken = (work: Pick<Work, "queue" | "obstacles">, asks: boolean): Queue => {
  const { queue } = work
  if (queue === "blocked" || queue === "closed") return queue
  return asks ? "waiting" : queue === "ready" || isOnlyOutOfTurn(work) ? "current" : queue
}

export const workRow = (
  work: Work,
  holdings: ReadonlyMap<string, Holding>,
  questions: ReadonlyArray<Wait>
): WorkRow => {
  const { id, external_key, title, status, raw_status, priority, owner, parent, next_action } = work
  const holding = holdings.get(external_key)
  const claim = holding ? claimView(holding) : null
  const asked = questions.filter((wait) => wait.work === external_key)
  const queue = claim || asked.length > 0 ? queueOnceTaken(work, asked.length > 0) : work.queue
  return {
    ...{ id, external_key, title, status, raw_status, priority, owner, parent, next_action },
    pending: work.pending,
    completion: work.completion,
    ...Struct.pick(work, "concerns", "landing", "review"),
    executable: work.executable,
    source_ref: work.source_ref,
    queue,
    ready: queue === "ready",
    diagnostics: [
      ...asked.map(({ question }) => ({ code: "waiting_user" as const, detail: `asks: ${question}` })),
      ...work.obstacles.filter(({ code }) => !(claim && code === "earlier_work_open")),
      ...(claim ? [{ code: "active_claim" as const, detail: `held by ${claim.holder}` }] : [])
    ],
    claim
  }
}

export const OpenQueue = Schema.Literal("current", "ready", "waiting", "blocked")
export type OpenQueue = typeof OpenQueue.Type

export const openQueues = Effect.fnUntraced(function* (snapshot: Snapshot, branch: OnBranch, scope: WorkFilter = {}) {
  const index = yield* SourceIndex
  const holdings = yield* holdingsOn(branch)
  const questions = yield* openQuestions(branch)
  const asking = new Set(questions.flatMap(({ work }) => work ?? []))
  const except = [...holdings.keys(), ...asking]
  const inScope = except.filter((key) => scope.keys?.includes(key) ?? true)
  const held = (yield* index.work({ ...scope, keys: inScope })).filter(({ queue }) => queue !== "closed")
  const heldIn = (queue: OpenQueue) =>
    held.filter((work) => queueOnceTaken(work, asking.has(work.external_key)) === queue)
  const scoped = Object.values(scope).some((value) => value !== undefined)

  const total = Effect.fnUntraced(function* (queue: OpenQueue) {
    const indexed = scoped
      ? yield* index.countWork({ ...scope, queues: [queue] })
      : (snapshot.overview.queues[queue] ?? 0)
    return indexed - held.filter((work) => work.queue === queue).length + heldIn(queue).length
  })

  /** Held work comes first. */
  const page = Effect.fnUntraced(function* (queue: OpenQueue, { limit, offset = 0 }: Page) {
    const first = heldIn(queue).slice(offset, offset + limit)
    const rest = yield* index.work(
      { ...scope, except, queues: [queue] },
      { limit: limit - first.length, offset: Math.max(0, offset - heldIn(queue).length) }
    )
    return [...first, ...rest].map((work) => workRow(work, holdings, questions))
  })

  return { claimed: held.filter((work) => holdings.has(work.external_key)).length, total, page }
})
