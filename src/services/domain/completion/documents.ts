// The three documents of a completion: the report, the evidence that points at it, and the input that cites it.
import * as Schema from "effect/Schema"
import type { OnBranch } from "../ids.ts"
import type { Evidence } from "../journal/records.ts"
import { type EvidenceLevel, RankedLevel, Sha, Texts } from "../sources/facts.ts"

export const Check = Schema.Struct({
  name: Schema.String,
  passed: Schema.Boolean,
  details: Schema.optional(Schema.String),
  /** Another name for `details`. */
  result: Schema.optional(Schema.String),
  criteria: Texts
})

/** Further fields are allowed. */
export const Report = Schema.Struct({
  version: Schema.Literal(1),
  work_item: Schema.String,
  source_sha: Sha,
  command: Schema.String,
  scope: Texts,
  verified_at: Schema.Number,
  checks: Schema.Array(Check)
})
export type Report = typeof Report.Type

export const CompletionInput = Schema.Struct({
  version: Schema.Literal(1),
  source_sha: Sha,
  acceptance: Schema.Array(Schema.Struct({ criterion: Schema.String, evidence: Texts })),
  minimum_level: Schema.optional(RankedLevel),
  required_evidence: Schema.optional(Texts)
}).pipe(
  Schema.filter((input) => Buffer.byteLength(JSON.stringify(input)) <= 65_536 || "takes at most 64 KiB"),
  Schema.filter((input) => citedEvidence(input).length <= 100 || "cites more than 100 evidence records")
)
export type CompletionInput = typeof CompletionInput.Type

export function citedEvidence(input: {
  readonly acceptance: ReadonlyArray<{ readonly evidence: ReadonlyArray<string> }>
  readonly required_evidence?: ReadonlyArray<string>
}) {
  return [...new Set([...input.acceptance.flatMap(({ evidence }) => evidence), ...(input.required_evidence ?? [])])]
}

/** `unknown` has no rank, and so is below every level. */
export const rankOf = (level: EvidenceLevel | null | undefined) => RankedLevel.literals.findIndex((it) => it === level)

export const levelNeeded = (asked: EvidenceLevel | null | undefined): EvidenceLevel =>
  asked && rankOf(asked) > rankOf("locally_verified") ? asked : "locally_verified"

export const sameHash = (a: string | null, b: string | null) =>
  a !== null && a.replace("sha256:", "").toLowerCase() === b?.replace("sha256:", "").toLowerCase()

export const Currency = Schema.Literal("current", "historical", "unknown")

export const currencyOf = (evidence: Evidence, sha: string | undefined, branch: OnBranch): typeof Currency.Type => {
  if (sha === undefined || evidence.source_sha === null) return "unknown"
  return sameHash(evidence.source_sha, sha) && evidence.branch_id === branch ? "current" : "historical"
}
