// The sources that are known by their names, in any letter case.
import * as Schema from "effect/Schema"
import { posix } from "node:path"
import { Texts } from "../sources/facts.ts"
import { Domain, intakeFolder } from "../sources/manifest.ts"

export type FileDomain = Exclude<Domain, "decisions" | "ledger">

/** The only files that `init` ever generates. */
export const intakePaths = {
  goal: `${intakeFolder}/GOALS.md`,
  plan: `${intakeFolder}/PLAN.md`,
  rules: `${intakeFolder}/RULES.md`,
  ledger: `${intakeFolder}/work-ledger.yaml`
} satisfies Record<FileDomain | "ledger", string>

/** A first choice is a whole path; a fallback is a file name in any folder. */
const conventions: Record<FileDomain, { readonly first: RegExp; readonly fallback?: RegExp }> = {
  goal: { first: /^(docs\/)?goals\.md$/i, fallback: /^(requirements|需求|目标)\.md$/i },
  plan: { first: /^(docs\/)?plan\.md$/i, fallback: /^(design|方案|设计方案|计划)\.md$/i },
  rules: { first: /^(docs\/)?rules\.md$/i }
}

/** The points of a ledger that was made for AWR, which outrank all other evidence. A generated one yields to the user's. */
export const ownLedgerPoints = (path: string) =>
  /^((ledger\/)?work-ledger\.ya?ml|ledger\.yaml)$/i.test(path) ? 200 : path === intakePaths.ledger ? 100 : 0

const decisionFolder = /^(docs?\/(decisions|adrs?|rfcs?|architecture\/decisions)|adr)(?=\/.+\.(md|markdown)$)/i
const guide = /^(readme|agents|claude)\.md$/i

export interface Candidates {
  /** The best tier that has any file. More than one are rivals. */
  readonly best: ReadonlyArray<string>
  /** Whether those only have a fallback name, which makes them a guess. */
  readonly guessed: boolean
  readonly passedOver: ReadonlyArray<string>
}

export const candidatesFor = (domain: FileDomain, paths: ReadonlyArray<string>): Candidates => {
  const { first, fallback } = conventions[domain]
  const firsts = paths.filter((path) => first.test(path))
  // Left by an earlier `init` whose manifest is gone. They are reused, since they cannot be generated again.
  const earlier = paths.filter((path) => path === intakePaths[domain])
  const fallbacks = paths.filter(
    (path) => fallback?.test(posix.basename(path)) && !first.test(path) && path !== intakePaths[domain]
  )
  const best = [firsts, earlier].find((tier) => tier.length > 0) ?? fallbacks
  const passedOver = [...earlier, ...fallbacks].filter((path) => !best.includes(path))
  return { best, guessed: best === fallbacks, passedOver }
}

export const decisionFolders = (paths: ReadonlyArray<string>) => [
  ...new Set(paths.flatMap((path) => decisionFolder.exec(path)?.[0] ?? []))
]

export const guides = (paths: ReadonlyArray<string>) => paths.filter((path) => guide.test(path))

export const possibleDecisionFolders = (paths: ReadonlyArray<string>) => [
  ...new Set(paths.flatMap((path) => /^(.*\/)?(adrs?|[^/]*decision[^/]*)(?=\/[^/]+\.md$)/i.exec(path)?.[0] ?? []))
]

/** Files that compete to be one domain's authority. */
export const Choice = Schema.Struct({ domain: Domain, candidates: Texts })
export type Choice = typeof Choice.Type
