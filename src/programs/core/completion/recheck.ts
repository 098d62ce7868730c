// Checks completed work against the reports on record for one source SHA.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { currencyOf, levelNeeded, type Report } from "../../../services/domain/completion/documents.ts"
import { coverageGate } from "../../../services/domain/completion/gates.ts"
import type { OnBranch } from "../../../services/domain/ids.ts"
import { limits } from "../../../services/domain/limits.ts"
import { type FoundGap, sampleGaps } from "../../../services/domain/organization/gaps.ts"
import type { Verification } from "../../../services/domain/organization/state.ts"
import { criteriaOf } from "../../../services/domain/readiness/outline.ts"
import { originOf, type Work } from "../../../services/domain/sources/projection.ts"
import { placementOf } from "../project/identity.ts"
import { checkEvidence } from "./reports.ts"

export const verifyCompleted = Effect.fnUntraced(function* (
  source_sha: string,
  branch: OnBranch,
  keys?: ReadonlyArray<string>
) {
  const all = yield* (yield* Journal).list("evidence", { branch })
  const current = all.filter((evidence) => currencyOf(evidence, source_sha, branch) === "current")
  let allowance: number = limits.reportBytesPerInspection

  const problemOf = Effect.fnUntraced(function* (work: Work) {
    const failed = (detail: string) => ({ code: "completion_verification_failed", detail })
    const listed = (locator: string) => work.evidence.some((it) => it.locator === locator)
    const records = current.filter((it) => it.work === work.external_key || (it.work === null && listed(it.locator)))
    if (records.length === 0) return failed("has no evidence at this source SHA")
    const formerKeys = (yield* placementOf(work.external_key))?.former_keys
    const demand = { work: work.external_key, formerKeys, source_sha, branch, level: levelNeeded(work.evidence_level) }
    const reports: Array<Report> = []
    let refused: Error | undefined
    for (const evidence of records) {
      if (allowance < limits.inputBytes) {
        return {
          code: "completion_check_blocked",
          detail: "was not checked: one inspection reads at most 16 MiB of reports"
        }
      }
      yield* checkEvidence(evidence, demand, criteriaOf(work), (bytes) => (allowance -= bytes)).pipe(
        Effect.map((report) => reports.push(report)),
        Effect.catchTag("EvidenceMissing", "SourceFault", (refusal) => Effect.sync(() => (refused ??= refusal)))
      )
    }
    const uncovered = coverageGate(reports, criteriaOf(work))
    return uncovered && failed(`is not verified: ${(refused ?? uncovered).message}`)
  })

  const completed = (yield* (yield* SourceIndex).work({ status: "completed", keys })).filter(
    ({ archived, completion }) => !archived && (completion === "verified" || completion === "declared")
  )
  const gaps: Array<FoundGap> = []
  for (const work of completed) {
    const problem = yield* problemOf(work)
    if (problem)
      gaps.push({ ...problem, action: "evidence", target: work.external_key, origin: originOf(work.source_ref) })
  }
  return { source_sha, verified: completed.length - gaps.length, gaps: sampleGaps(gaps) } satisfies Verification
})
