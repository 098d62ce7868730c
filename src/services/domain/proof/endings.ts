// Joins what the journal, the proof files and Git each say of how a task ended.
import * as Arr from "effect/Array"
import { WorkKey } from "../ids.ts"
import type { Outcome } from "../journal/records.ts"
import { criteriaHash, type WorkOutline } from "../readiness/outline.ts"
import type { Landing, Proof } from "./proof.ts"

export interface Proofs {
  /** Those whose files are in this checkout. */
  readonly here: ReadonlyArray<Proof>
  /** Those that only an unmerged branch has. */
  readonly elsewhere: ReadonlyArray<Proof>
  /** By the proof's ID. */
  readonly landings: Readonly<Record<string, Landing>>
}

export const noProofs: Proofs = { here: [], elsewhere: [], landings: {} }

export interface TaskEnding extends Outcome {
  readonly landing?: Landing | undefined
  /** Its proof is in this checkout. */
  readonly isHere: boolean
}

export const provenCriteria = ({ criteria }: Proof) =>
  criteriaHash({ title: "", acceptance: criteria.map(({ text }) => text) })

/** What a proof file says, as the journal would have it. */
export const outcomeFrom = (work: string, proof: Proof, checkout: string): Outcome => ({
  id: WorkKey.make(work),
  state: proof.review?.state === "changes_requested" ? "withdrawn" : "completed",
  reason: null,
  checkout: "",
  recorded_in: proof.ticked ? [checkout] : [],
  basis: proof.basis === "declared" ? "user_confirmation" : proof.basis,
  criteria: provenCriteria(proof),
  proof,
  at: proof.at
})

/** A verdict may reach the journal or the file first. */
export const withLaterReview = (outcome: Outcome, file: Proof | undefined): Outcome => {
  const review = file?.review
  if (!outcome.proof || !review || (review.at ?? 0) <= (outcome.proof.review?.at ?? 0)) return outcome
  return {
    ...outcome,
    proof: { ...outcome.proof, review },
    ...(review.state === "changes_requested" && { state: "withdrawn" })
  }
}

type Item = Pick<WorkOutline, "key" | "criteria" | "status" | "section">

/**
 * The item that each proof is about. Keys change when a list is renumbered, and titles recur, so the criteria decide,
 * and an open item must stand where the proven one stood. Of several proofs for one item the latest counts.
 */
export const matchProofs = (items: ReadonlyArray<Item>, proofs: ReadonlyArray<Proof>): ReadonlyMap<string, Proof> => {
  const matched = new Map<string, Proof>()
  if (proofs.length === 0) return matched
  const [byCriteria, byKey] = [
    Arr.groupBy(items, ({ criteria }) => criteria),
    new Map(items.map((item) => [item.key, item]))
  ]
  for (const proof of proofs.toSorted((a, b) => a.at - b.at)) {
    const { task } = proof
    if (!task) continue
    const isInPlace = ({ section }: Item) => (section ?? null) === task.section
    const alike = (byCriteria[provenCriteria(proof)] ?? []).filter(
      (item) => item.status === "completed" || isInPlace(item)
    )
    // Criteria such as "Tests pass" are shared by many tasks, so only a title tells a task under another key.
    const isTitled = proof.criteria.length === 1 && proof.criteria[0]?.text === task.title
    const item =
      alike.find(({ key }) => key === task.key) ??
      (isTitled || alike.length === 1 ? (alike.find(isInPlace) ?? alike[0]) : undefined) ??
      (proof.review && proof.review.state !== "approved" ? byKey.get(task.key) : undefined)
    if (item) matched.set(item.key, proof)
  }
  return matched
}

/** `outcomes` include the withdrawn ones, whose proof files may linger on other branches. */
export const endingsOf = (
  items: ReadonlyArray<Item>,
  outcomes: ReadonlyArray<Outcome>,
  { here, elsewhere, landings }: Proofs,
  checkout: string
) => {
  const files = new Map(here.map((proof) => [proof.id, proof]))
  const endings = new Map<string, TaskEnding>()
  const note = (outcome: Outcome) => {
    const id = outcome.proof?.id ?? ""
    const isHere = outcome.proof?.file ? files.has(id) : outcome.checkout === checkout
    endings.set(outcome.id, { ...withLaterReview(outcome, files.get(id)), landing: landings[id], isHere })
  }
  outcomes.forEach(note)
  const journalled = new Set(outcomes.map(({ proof }) => proof?.id))
  const unmerged = elsewhere.filter(({ id }) => landings[id]?.state === "unmerged")
  const matched = (proofs: ReadonlyArray<Proof>) =>
    matchProofs(
      items,
      proofs.filter(({ id }) => !journalled.has(id))
    )
  for (const [key, proof] of matched(here)) {
    if (proof.at > (endings.get(key)?.at ?? 0)) note(outcomeFrom(key, proof, checkout))
  }
  // Somebody's second go at a task, on a branch, takes nothing from the work that is here.
  for (const [key, proof] of matched(unmerged)) {
    const { at = 0, state, landing } = endings.get(key) ?? {}
    if (proof.at > at && !(state === "completed" && landing?.state === "landed"))
      note(outcomeFrom(key, proof, checkout))
  }
  return endings
}
