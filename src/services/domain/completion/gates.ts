// Gates 2 to 7 of a completion. Gate 1 is the `complete` transition. Each gives a refusal, or nothing.
import { EvidenceMissing } from "../errors.ts"
import type { OnBranch } from "../ids.ts"
import type { Evidence, EvidenceContent } from "../journal/records.ts"
import type { EvidenceLevel } from "../sources/facts.ts"
import { covers } from "../sources/source-paths.ts"
import { firstRepeat } from "../text/wording.ts"
import { type CompletionInput, rankOf, type Report, sameHash } from "./documents.ts"

export const gateRefusal = (gate: number, message: string, hint: string) =>
  new EvidenceMissing({ message, hint, details: { gate } })

const sameSet = (a: ReadonlyArray<string>, b: ReadonlyArray<string>) =>
  a.every((text) => b.includes(text)) && b.every((text) => a.includes(text))

export const criteriaGate = (criteria: ReadonlyArray<string>, { acceptance }: CompletionInput) => {
  const refuse = (message: string) =>
    gateRefusal(2, message, "Map each of the work's criteria once, by its exact text.")
  const mapped = acceptance.map(({ criterion }) => criterion)
  if (criteria.length === 0) return gateRefusal(2, "The work has no acceptance criteria.", "Add them to the ledger.")
  const twice = firstRepeat(criteria)
  if (twice) return gateRefusal(2, `The ledger repeats the criterion "${twice}".`, "Remove one of the two.")
  if (firstRepeat(mapped)) return refuse(`"${firstRepeat(mapped)}" is mapped twice.`)
  const foreign = mapped.find((criterion) => !criteria.includes(criterion))
  if (foreign !== undefined) return refuse(`"${foreign}" is not a current criterion.`)
  const bare = criteria.find(
    (text) => !acceptance.some(({ criterion, evidence }) => criterion === text && evidence.length > 0)
  )
  return bare === undefined ? undefined : refuse(`"${bare}" has no evidence.`)
}

export interface Demand {
  readonly work: string
  /** What the work was called before it was renumbered or reworded, as an earlier report may call it. */
  readonly formerKeys?: ReadonlyArray<string> | undefined
  readonly source_sha: string
  readonly branch: OnBranch
  readonly level: EvidenceLevel
}

export const evidenceGate = (evidence: EvidenceContent, demand: Demand) => {
  const refuse = (problem: string) =>
    gateRefusal(
      3,
      `The evidence ${evidence.external_key} ${problem}.`,
      "Verify again, and record that as new evidence."
    )
  if (evidence.work !== null && evidence.work !== demand.work) return refuse("belongs to other work")
  if (!sameHash(evidence.source_sha, demand.source_sha)) return refuse("is for another source SHA")
  if (evidence.branch_id !== demand.branch) return refuse("is on another branch")
  return rankOf(evidence.level) < rankOf(demand.level)
    ? refuse(`is ${evidence.level}, below ${demand.level}`)
    : undefined
}

/** `path` is from the project's root, with symlinks resolved. */
export const placeGate = (path: string, ledgers: ReadonlyArray<string>) =>
  ledgers.some((ledger) => covers(ledger, path)) || (path.startsWith(".awr/") && !path.startsWith(".awr/artifacts/"))
    ? gateRefusal(4, `${path} cannot serve as a report.`, "Keep reports in the project, or in .awr/artifacts/.")
    : undefined

export const hashGate = (evidence: Pick<Evidence, "locator" | "sha256">, actual: string) =>
  sameHash(evidence.sha256, actual)
    ? undefined
    : gateRefusal(4, `${evidence.locator} has changed since it was recorded.`, "Restore it, or record new evidence.")

type Claimed = Pick<Evidence, "locator" | "source_sha" | "command" | "scope" | "verified_at">

export const agreementGate = (report: Report, evidence: Claimed, work: string, now: number) => {
  const refuse = (problem: string) =>
    gateRefusal(
      5,
      `The report ${evidence.locator} ${problem}.`,
      "Derive the evidence from the report: awr work prepare-completion"
    )
  if (report.work_item !== work) return refuse(`is about ${report.work_item}`)
  if (!sameHash(report.source_sha, evidence.source_sha)) return refuse("names another source SHA")
  if (report.command.trim() === "" || report.command !== evidence.command) return refuse("names no command, or another")
  if (report.scope.length === 0 || !sameSet(report.scope, evidence.scope)) return refuse("names no scope, or another")
  if (report.verified_at !== evidence.verified_at) return refuse("names another time")
  return report.verified_at > now ? refuse("is dated in the future") : undefined
}

export const checksGate = ({ checks }: Report, criteria: ReadonlyArray<string>) => {
  const refuse = (message: string) =>
    gateRefusal(6, message, "A report needs passing, named, detailed checks of the current criteria.")
  if (checks.length === 0) return refuse("The report has no checks.")
  const twice = firstRepeat(checks.map(({ name }) => name))
  if (twice !== undefined) return refuse(`Two checks are named "${twice}".`)
  for (const check of checks) {
    if (check.name.trim() === "") return refuse("A check has no name.")
    if (!check.passed) return refuse(`The check "${check.name}" did not pass.`)
    if (!(check.details ?? check.result)?.trim()) return refuse(`The check "${check.name}" has no details.`)
    const foreign = check.criteria.find((criterion) => !criteria.includes(criterion))
    if (foreign !== undefined)
      return refuse(`The check "${check.name}" cites "${foreign}", which is not a current criterion.`)
  }
  return undefined
}

/** Each of `criteria` must be covered by one of `reports`. */
export const coverageGate = (reports: ReadonlyArray<Report>, criteria: ReadonlyArray<string>) => {
  const covered = reports.flatMap(({ checks }) => checks.flatMap((check) => check.criteria))
  const missing = criteria.find((criterion) => !covered.includes(criterion))
  return missing === undefined
    ? undefined
    : gateRefusal(7, `No check in the report covers "${missing}".`, "Check that criterion too, and report it.")
}
