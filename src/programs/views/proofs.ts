// Proofs and their concerns, as text.
import { placeOf } from "../../services/domain/errors.ts"
import {
  describeLanding,
  isLost,
  partyName,
  type BriefProof,
  type Concern,
  type Proof,
  type ProofReview,
  type Trial
} from "../../services/domain/proof/proof.ts"
import type { ProvenStanding } from "../../services/domain/sources/projection.ts"
import { table } from "../../services/domain/text/layout.ts"
import { clip, someOf } from "../../services/domain/text/wording.ts"
import { keyWord } from "../core/project/lookup.ts"

const shownFindings = 3

export const concernLines = (concerns: ReadonlyArray<Concern>, most = shownFindings) =>
  table(
    concerns.flatMap(({ kind, findings }) => [
      ...findings
        .slice(0, most)
        .map(({ path, line, text }, at) => [
          at === 0 ? kind : "",
          kind === "criteria_changed"
            ? `was: ${clip(text, 160)}`
            : `${path ? `${placeOf(path, { line })}: ` : ""}${clip(text, 100)}`
        ]),
      ...(findings.length > most ? [["", `… and ${findings.length - most} more`]] : [])
    ])
  )

export const describeTrial = ({ result, reason }: Trial) =>
  ({
    shown: "Shown: the tests pass with the change, and fail without it.",
    passes_without_change: `The tests also pass without the change${reason ? `: ${reason}` : ""}.`,
    not_needed: `No failing test is needed: ${reason}.`,
    unknown: `Whether the tests fail without the change is unknown: ${reason}.`
  })[result]

export const describeReview = ({ state, by, text, own_work }: ProofReview) =>
  state === "waiting" || !by
    ? "waits for review"
    : `${state === "approved" ? "approved" : "sent back"} by ${partyName(by)}${own_work ? ", whose own work it is" : ""}${text ? `: ${text}` : ""}`

export const describeCommands = ({ commands }: Pick<Proof, "commands">) =>
  commands
    .map(
      ({ command, required, passed }) =>
        `${clip(command)}${passed ? "" : " (failed)"}${required ? "" : " (the caller's choice)"}`
    )
    .join("; ")

export const sharingNote = ({ shared_with }: Pick<Proof, "shared_with">) =>
  shared_with.length > 0 &&
  `${someOf(shared_with)} ${shared_with.length > 1 ? "were" : "was"} held in the same checkout meanwhile, so the changes cannot all be attributed.`

/** For `details`. */
export const proofDetails = (proof: Proof) => ({
  [{ verified: "Done by", declared: "Accepted by", user_confirmation: "Confirmed by", business_check: "Confirmed by" }[
    proof.basis
  ]]: partyName(proof.by),
  Checks: describeCommands(proof),
  Trial: proof.prove && describeTrial(proof.prove),
  Changed:
    proof.changes &&
    someOf([
      ...proof.changes.map(({ path }) => path),
      ...Array<string>(Math.max(0, proof.change_total - proof.changes.length)).fill("")
    ]),
  Shared: sharingNote(proof),
  Review: proof.review && describeReview(proof.review),
  Proof: proof.file
})

/** What follows the first line of a completion. */
export const completionLines = (key: string, proof: typeof BriefProof.Type) => [
  proof.prove && describeTrial(proof.prove),
  ...(proof.concerns.length > 0 ? ["Concerns", ...concernLines(proof.concerns)] : []),
  sharingNote(proof),
  proof.review &&
    `Its dependents wait until someone else has looked: awr review ${keyWord(key)}\nTo mend it instead: awr start ${keyWord(key)} --redo`
]

/** For a list, in which an item has one line. */
export const proofRemarks = ({ concerns = [], landing, review }: ProvenStanding) => [
  ...(review?.state === "changes_requested" ? ["changes requested"] : []),
  ...(concerns.length > 0 ? [`concerns: ${concerns.map(({ kind }) => kind).join(", ")}`] : []),
  ...(landing && isLost(landing) ? [`${landing.state}: it ${describeLanding(landing)}`] : [])
]
