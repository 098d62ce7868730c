// Where one work item stands: what its ledger says, corrected by what the journal knows.
import type { Doubt } from "../identity/placements.ts"
import type { Outcome } from "../journal/records.ts"
import type { WorkStatus } from "../sources/facts.ts"
import { isClosed, type Obstacle, type Queue, type Standing } from "../sources/projection.ts"
import { clip } from "../text/wording.ts"
import type { WorkOutline } from "./outline.ts"

export type WorkState = Pick<Standing, "status" | "blocker" | "pending" | "completion">

export const workStateOf = (work: WorkOutline, outcome: Outcome | undefined, checkout: string): WorkState => {
  const basis = outcome?.state === "completed" && outcome.criteria === work.criteria ? outcome.basis : null
  const state = (status: WorkStatus, pending: WorkState["pending"], blocker = work.blocker): WorkState => ({
    status,
    blocker,
    pending,
    completion: status === "completed" ? (basis ?? "declared") : null
  })

  if (!outcome || outcome.state === "withdrawn") return state(work.status, null)
  // A ledger may have a mark for blocked work, and no place for the reason.
  if (outcome.state === work.status)
    return state(work.status, null, work.blocker ?? (outcome.state === "blocked" ? outcome.reason : null))
  if (isClosed(work.status) || outcome.recorded_in.includes(checkout)) return state(work.status, null)
  // Its changes are not in this checkout, so its dependents must wait for the merge.
  if (outcome.state === "completed" && outcome.checkout !== checkout) return state(work.status, "unmerged")
  return state(outcome.state, "not_in_ledger", outcome.state === "blocked" ? outcome.reason : null)
}

export const isSelectable = (status: WorkStatus) => status === "planned" || status === "ready"
export const isUnderWay = (status: WorkStatus) => status === "claimed" || status === "in_progress"

/** The obstacles of an open item, apart from its dependencies. */
export const ownObstacles = (
  work: Pick<WorkOutline, "raw_status">,
  state: WorkState,
  fresh: boolean
): ReadonlyArray<Obstacle> => {
  const found: Array<Obstacle> = []
  if (!fresh) found.push({ code: "source_not_fresh", detail: "comes from a source that cannot be read" })
  if (state.pending === "unmerged") {
    found.push({ code: "completed_elsewhere", detail: "was completed in another checkout and is not merged here" })
  }
  if (state.blocker) found.push({ code: "active_blocker", detail: `is blocked: ${state.blocker}` })
  if (state.status === "unknown") {
    const detail = work.raw_status ? `has the unknown status "${work.raw_status}"` : "has no status"
    found.push({ code: "unknown_status", detail })
  } else if (!isSelectable(state.status)) {
    found.push({ code: "status_not_selectable", detail: `is ${state.status}` })
  }
  return found
}

/** These pass without anyone repairing anything. */
const passing: ReadonlyArray<Obstacle["code"]> = [
  "dependency_not_completed",
  "earlier_work_open",
  "parts_open",
  "deferred",
  "identity_unclear",
  "completed_elsewhere"
]

export const deferral = ({ not_before = 0 }: WorkOutline, now: number): ReadonlyArray<Obstacle> =>
  not_before > now ? [{ code: "deferred", detail: `is deferred until ${new Date(not_before).toISOString()}` }] : []

export const queueOf = (status: WorkStatus, obstacles: ReadonlyArray<Obstacle>): Queue => {
  const codes = obstacles
    .map(({ code }) => code)
    .filter((code) => !(code === "status_not_selectable" && isUnderWay(status)))
  if (codes.length === 0) return isUnderWay(status) ? "current" : "ready"
  return codes.every((code) => passing.includes(code)) ? "waiting" : "blocked"
}

export const doubtObstacle = ({ title }: Doubt): Obstacle => ({
  code: "identity_unclear",
  detail: `may be the task "${clip(title, 60)}", or a new one`
})
