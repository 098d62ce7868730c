// A person's word that the doubtful values in one exact file are public.
import * as Schema from "effect/Schema"
import { hashOf } from "../hash.ts"
import { MiB } from "../limits.ts"
import { SecretCategory } from "../sources/facts.ts"
import { type Finding, policyVersion } from "./screen.ts"

export const reviewLimits = { bytes: 4 * MiB, findings: 512 }

const SecretAssessment = Schema.Struct({
  version: Schema.Literal(1),
  policy_version: Schema.Number,
  locator: Schema.String,
  source_sha256: Schema.String,
  findings: Schema.Array(
    Schema.Struct({
      id: Schema.String,
      category: SecretCategory,
      signature: Schema.String,
      reviewable: Schema.Boolean,
      line: Schema.Number,
      column: Schema.Number,
      structured_path: Schema.Null,
      decoded_format: Schema.Null
    })
  )
})
export type SecretAssessment = typeof SecretAssessment.Type

export const ContentReview = Schema.Struct({
  version: Schema.Literal(1),
  project_root: Schema.String,
  reviewer: Schema.String,
  reviewed_at: Schema.NullOr(Schema.Union(Schema.Number, Schema.String)),
  decisions: Schema.Array(Schema.Struct({ finding_id: Schema.String, reason: Schema.String })),
  assessment: SecretAssessment
})
export type ContentReview = typeof ContentReview.Type

export const assessSecrets = (
  path: string,
  source_sha256: string,
  findings: ReadonlyArray<Finding>
): SecretAssessment => ({
  version: 1,
  policy_version: policyVersion,
  locator: `project://${path}`,
  source_sha256,
  findings: findings.map((finding) => ({
    id: `finding-${hashOf([source_sha256, finding]).slice(0, 12)}`,
    ...finding,
    reviewable: finding.category !== "credential",
    structured_path: null,
    decoded_format: null
  }))
})

export const reviewsFolder = ".awr/content-reviews"

/** Any other byte or policy leads to another name, so an outdated receipt is simply never found. */
export const receiptPath = (path: string, source_sha256: string) =>
  `${reviewsFolder}/${hashOf([path, source_sha256, policyVersion])}.json`

const isFilled = (text: string, bytes: number) => text.trim() !== "" && Buffer.byteLength(text) <= bytes

/** Why the review cannot be accepted for the file as it is now, if it cannot. */
export const flawIn = (review: ContentReview, fresh: SecretAssessment) => {
  if (hashOf(review.assessment) !== hashOf(fresh))
    return "The file, the detectors or the draft's assessment changed since it was written."
  if (fresh.findings.some(({ reviewable }) => !reviewable))
    return "The file holds a credential, and no review can approve one."
  if (!isFilled(review.reviewer, 128)) return "reviewer must name who looked, in at most 128 bytes."
  if (!review.reviewed_at) return "reviewed_at must say when, in Unix milliseconds."
  const decided = review.decisions.filter(({ reason }) => isFilled(reason, 1000)).map(({ finding_id }) => finding_id)
  const complete =
    review.decisions.length === fresh.findings.length && fresh.findings.every(({ id }) => decided.includes(id))
  return complete ? undefined : "Each finding needs exactly one decision, with a reason of at most 1,000 bytes."
}

/**
 * Whether a stored review approves the file. The detectors may since have learnt to pass some of what it lists, and
 * another detector may then speak for a line. So it is enough that the reviewer looked at every line that is still found.
 */
export const stillApproves = (review: ContentReview, fresh: SecretAssessment) => {
  const { findings, ...subject } = review.assessment
  const reviewed = new Set(findings.map(({ line }) => line))
  return (
    hashOf({ ...subject, findings: fresh.findings }) === hashOf(fresh) &&
    flawIn(review, review.assessment) === undefined &&
    fresh.findings.every(({ line, reviewable }) => reviewable && reviewed.has(line))
  )
}
