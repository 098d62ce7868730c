// The project as an import finds it.
import { WorkKey } from "../ids.ts"
import type { Holding } from "../journal/claims.ts"
import type { Checkpoint, Evidence, EvidenceContent } from "../journal/records.ts"
import type { Work } from "../sources/projection.ts"
import type { ProofFile } from "./classify.ts"
import type { PastEvidence, PastSession } from "./history.ts"
import type { Actor, ImportMark } from "./records.ts"

export interface Present {
  readonly now: number
  /** The items that the history names, by the name that it uses. */
  readonly work: ReadonlyMap<string, Work>
  /** By work key, as `checkpoints` is: the latest of each item. */
  readonly holdings: ReadonlyMap<string, Holding>
  readonly checkpoints: ReadonlyMap<string, Checkpoint>
  /** The names that have an active session. */
  readonly busy: ReadonlySet<string>
  readonly actors: ReadonlyMap<string, Actor>
  readonly marks: ReadonlyMap<string, ImportMark>
  readonly evidence: ReadonlyMap<string, Evidence>
  readonly proofs: ReadonlyMap<string, ProofFile>
}

export const kindOf = (kind: string): Actor["kind"] =>
  (["person", "agent"] as const).find((known) => known === kind.toLowerCase()) ?? "unrecognized"

export const holdsNow = ({ status, claim }: PastSession, now: number) =>
  status === "active" && claim !== null && (claim.expires_at ?? Infinity) > now

export const workKeyOf = (name: string | null, { work }: Present) =>
  name === null ? null : (work.get(name)?.external_key ?? WorkKey.make(name))

/** No report comes with it: whatever relies on it must find the file and pass the gates. */
export const evidenceContent = (evidence: PastEvidence, present: Present): EvidenceContent => ({
  ...evidence,
  work: workKeyOf(evidence.work, present),
  branch_id: null,
  report: null
})
