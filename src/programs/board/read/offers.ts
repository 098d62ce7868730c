// What a person can do with an item as it stands. The operations have the last word.
import { hashOf } from "../../../services/domain/hash.ts"
import { describeHolder, type Holding } from "../../../services/domain/journal/claims.ts"
import type { Wait } from "../../../services/domain/journal/records.ts"
import { isWorkable, type Work } from "../../../services/domain/sources/projection.ts"
import { proofRemarks } from "../../views/proofs.ts"
import type { Offer, WorkName } from "../model.ts"

/** Changes when the work changes hands or state, but not when its holder merely saves. */
export const stateMark = (work: Work | undefined, holding: Holding | undefined) =>
  hashOf(
    [
      work?.title,
      work?.status,
      work?.pending,
      work?.blocker,
      work?.proof_id,
      work?.review?.state,
      holding?.claim.id
    ].map((it) => it ?? null)
  )

export const answerMark = ({ closed_revision }: Wait) => `${closed_revision}`

export const isStalled = ({ queue, blocker, status }: Work) =>
  queue === "blocked" && (blocker !== null || status === "blocked")

/** `work` is missing where only another checkout's ledger has it. */
export const offersFor = (
  name: WorkName,
  work: Work | undefined,
  holding: Holding | undefined
): ReadonlyArray<Offer> => {
  const seen = stateMark(work, holding)
  const offer = (kind: Offer["kind"], about?: string | null): Offer => ({
    kind,
    work: name,
    about: about || undefined,
    seen
  })
  const held = holding && `Held by ${describeHolder(holding)}`
  const release = held ? [offer("release", held)] : []
  if (!work || work.archived) return release
  if (work.review?.state === "waiting") {
    const concerns = proofRemarks(work).join("; ")
    return [offer("approve", concerns), offer("send_back", concerns), ...release]
  }
  if (work.queue === "closed" || work.pending === "unmerged") return [offer("reopen"), ...release]
  return [
    ...(isStalled(work) ? [offer("unblock", work.blocker)] : []),
    ...release,
    ...(isWorkable(work.status) || work.status === "blocked" ? [offer("cancel", held)] : [])
  ]
}

export const offerToAnswer = (wait: Wait, work: WorkName | undefined): Offer => ({
  kind: wait.status === "waiting_user" ? "answer" : "correct",
  work,
  question: wait.id,
  about: wait.question,
  seen: answerMark(wait)
})
