// Where one work item stands: what its ledger says, corrected by what the journal knows.
import type { Doubt } from "../identity/placements.ts"
import type { TaskEnding } from "../proof/endings.ts"
import { describeLanding, isLost, type Landing } from "../proof/proof.ts"
import type { WorkStatus } from "../sources/facts.ts"
import { isClosed, type Obstacle, type ProvenStanding, type Queue, type Standing } from "../sources/projection.ts"
import { clip } from "../text/wording.ts"
import type { WorkOutline } from "./outline.ts"

export type WorkState = Pick<Standing, "status" | "blocker" | "pending" | "completion">

export const workStateOf = (work: WorkOutline, ending: TaskEnding | undefined, checkout: string): WorkState => {
  const review = ending?.proof?.review?.state
  const landing = ending?.state === "completed" ? ending.landing : undefined
  const counts = ending?.state === "completed" && landing?.state !== "unmerged" && !isLost(landing)
  const basis = !counts
    ? null
    : review === "waiting"
      ? "in_review"
      : ending.criteria === work.criteria
        ? ending.basis
        : null
  const state = (status: WorkStatus, pending: WorkState["pending"], blocker = work.blocker): WorkState => ({
    status,
    blocker,
    pending,
    completion: status === "completed" ? (basis ?? "declared") : null
  })
  // The author's ledger still has the tick of work that was sent back from another checkout.
  if (review === "changes_requested" && ending?.isHere && work.status === "completed")
    return state("planned", "not_in_ledger")
  if (!ending || ending.state === "withdrawn" || isLost(landing)) return state(work.status, null)
  // A ledger may have a mark for blocked work, and no place for the reason.
  if (ending.state === work.status)
    return state(work.status, null, work.blocker ?? (ending.state === "blocked" ? ending.reason : null))
  if (isClosed(work.status)) return state(work.status, null)
  // Its changes are not in this checkout, so its dependents must wait for the merge.
  if (landing?.state === "unmerged") return state(work.status, "unmerged")
  if (ending.recorded_in.includes(checkout)) return state(work.status, null)
  const isElsewhere =
    ending.state === "completed" && ending.checkout !== checkout && !ending.isHere && landing?.state !== "landed"
  return isElsewhere
    ? state(work.status, "unmerged")
    : state(ending.state, "not_in_ledger", ending.state === "blocked" ? ending.reason : null)
}

/** What a proof adds to an item's standing. A request for changes stays until the next completion. */
export const provenStanding = (
  { status, pending }: WorkState,
  ending: TaskEnding | undefined
): ProvenStanding | undefined => {
  if (!ending?.proof) return undefined
  const { id: proof_id, review, concerns } = ending.proof
  if (review?.state === "changes_requested") return { proof_id, review }
  if (ending.state !== "completed") return undefined
  const stands = (status === "completed" || pending === "unmerged") && !isLost(ending.landing)
  return {
    proof_id,
    ...(ending.landing && { landing: ending.landing }),
    ...(stands && review && { review }),
    ...(stands && concerns.length > 0 && { concerns: concerns.map(({ kind }) => ({ kind })) })
  }
}

/** Whether other work may build on it. */
export const isFinished = ({ status, completion }: WorkState, landing: Landing | undefined) =>
  status === "completed" && completion !== "in_review" && landing?.state !== "unmerged"

export const isSelectable = (status: WorkStatus) => status === "planned" || status === "ready"
export const isUnderWay = (status: WorkStatus) => status === "claimed" || status === "in_progress"

/** The obstacles of an open item, apart from its dependencies. */
export const ownObstacles = (
  work: Pick<WorkOutline, "raw_status">,
  state: WorkState,
  fresh: boolean,
  landing?: Landing
): ReadonlyArray<Obstacle> => {
  const found: Array<Obstacle> = []
  if (!fresh) found.push({ code: "source_not_fresh", detail: "comes from a source that cannot be read" })
  if (state.pending === "unmerged") {
    const detail =
      landing?.state === "unmerged"
        ? describeLanding(landing)
        : "was completed in another checkout and is not merged here"
    found.push({ code: "completed_elsewhere", detail })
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
