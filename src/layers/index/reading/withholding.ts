// Keeps what may be a secret out of the index, at the cost of the item or section that holds it and no more.
import { sha256 } from "../../../services/domain/hash.ts"
import { describeFinding, type Finding, findSecrets, textsIn } from "../../../services/domain/secrets/screen.ts"
import {
  type Diagnostic,
  type Facts,
  type Place,
  unstatedWork,
  type WorkFact
} from "../../../services/domain/sources/facts.ts"
import { isClosed } from "../../../services/domain/sources/projection.ts"
import { faultInFile } from "../../../services/screening.ts"

const spans = ({ start_line, end_line }: Place, line: number) => line >= start_line && line <= end_line

const holdsSecret = (value: unknown) => textsIn(value).some(([, text]) => findSecrets(text).length > 0)

const safeKey = (key: string) => (holdsSecret(key) ? `md-${sha256(key)}` : key)

/** The item stays in its place, so that its holder and its dependents still find it. */
const standIn = (work: WorkFact, path: string, line = work.place.start_line): WorkFact => ({
  ...unstatedWork,
  external_key: safeKey(work.external_key),
  title: "Withheld",
  place: work.place,
  status: work.status,
  parent: work.parent && safeKey(work.parent),
  archived: work.archived,
  withheld: true,
  blocker: isClosed(work.status) ? null : `its text is withheld, since ${path}:${line} may hold a secret`
})

export const withheld = (facts: Facts, path: string, findings: ReadonlyArray<Finding>): Facts => {
  // A parent's lines may include those of its parts, which come after it.
  const holders = findings.map(({ line }) => facts.work.findLast(({ place }) => spans(place, line)))
  const isClean = ({ place }: { readonly place: Place }) => !findings.some(({ line }) => spans(place, line))
  const warnings = findings.map((finding, at): Diagnostic => {
    const work = holders[at]
    const fault = faultInFile(path, finding)
    const isOpen = work !== undefined && !work.archived && !isClosed(work.status)
    const message = `This line holds ${describeFinding(finding)}, so its ${work ? "item" : "section"} is withheld.`
    return { ...fault, message, ...(isOpen && { pointer: work.place.pointer }) }
  })
  return {
    // An item also repeats text from other lines, such as its heading.
    work: facts.work.map((work) =>
      holders.includes(work) || holdsSecret(work) ? standIn(work, path, findings[holders.indexOf(work)]?.line) : work
    ),
    goals: facts.goals.filter(isClean),
    plans: facts.plans.filter((plan) => isClean(plan) && !holdsSecret(plan)),
    rules: [],
    decisions: [],
    warnings: [...warnings, ...facts.warnings.filter(({ message }) => !holdsSecret(message))]
  }
}
