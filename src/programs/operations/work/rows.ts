// Work items as lists show them.
import * as Schema from "effect/Schema"
import type { Holding } from "../../../services/domain/claims.ts"
import { isOnlyOutOfTurn, Obstacle, Queue, shortKey, Work } from "../../../services/domain/projection.ts"
import type { Wait } from "../../../services/domain/records.ts"
import { clip } from "../../../services/domain/wording.ts"
import { ClaimView, claimView } from "../holdings.ts"
import { table } from "../text.ts"

export const WorkRow = Schema.Struct({
  ...Work.pick("id", "external_key", "title", "status", "raw_status", "priority", "owner", "parent", "next_action")
    .fields,
  ...Work.pick("pending", "completion", "executable", "source_ref").fields,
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

/** What a reader should know about an item beyond its status. */
export const remarkOn = ({ diagnostics, pending, completion }: WorkRow) =>
  [
    ...(pending === "not_in_ledger" ? ["not yet in the ledger"] : []),
    ...(completion && completion !== "declared" ? [completion.replace("_", " ")] : []),
    ...diagnostics.filter(({ code }) => code !== "status_not_selectable").map(({ detail }) => detail)
  ].join("; ")

export const workTable = (rows: ReadonlyArray<WorkRow>, columns: { readonly status: boolean }) =>
  table(
    rows.map((row) => [
      shortKey(row.external_key),
      columns.status ? row.status : null,
      row.priority && clip(row.priority, 12),
      clip(row.title, 60),
      clip(remarkOn(row), 80)
    ])
  )
