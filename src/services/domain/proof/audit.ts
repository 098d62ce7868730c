// Holds a range of commits to its proofs. It trusts the base's manifest, and nothing that the range says of itself.
import * as Arr from "effect/Array"
import * as Schema from "effect/Schema"
import { foldedTitle, likenessOf, meansTheSame, wordingOf } from "../identity/likeness.ts"
import { criteriaHash, outlineWork } from "../readiness/outline.ts"
import { Text, type WorkFact } from "../sources/facts.ts"
import { manifestPath, proofsFolder, type Source } from "../sources/manifest.ts"
import { shortKey } from "../sources/projection.ts"
import { clip, shellWord, someOf } from "../text/wording.ts"
import type { PathChange } from "./capture.ts"
import { criteriaFindings, findingText } from "./concerns.ts"
import { matchProofs, provenCriteria } from "./endings.ts"
import type { Proof } from "./proof.ts"
import { holdingKinds, needsReview, type VerifySettings } from "./settings.ts"
import type { KindedFinding } from "./test-concerns.ts"
import { followedChanges } from "./trail.ts"

export const AuditProblem = Schema.Struct({
  code: Schema.Literal(
    "proof_missing",
    "proof_unreadable",
    "proof_mismatch",
    "check_missing",
    "approval_missing",
    "concern_uncovered",
    "check_failed"
  ),
  work: Text,
  path: Text,
  line: Schema.NullOr(Schema.Number),
  message: Schema.String,
  hint: Schema.String
})
export type AuditProblem = typeof AuditProblem.Type

export type AuditedWork = WorkFact & { readonly source: Source }

export interface Range {
  readonly base: string
  readonly settings: VerifySettings | undefined
  readonly before: ReadonlyArray<AuditedWork>
  readonly after: ReadonlyArray<AuditedWork>
  /** Every proof at the range's end, and the IDs of those that the range added. */
  readonly proofs: ReadonlyArray<Proof>
  readonly added: ReadonlySet<string>
  /** By path, with blob IDs. */
  readonly changes: ReadonlyMap<string, PathChange>
  readonly findings: ReadonlyArray<KindedFinding>
  /** Whether the base has a proof's changes already. */
  readonly isInBase: (proof: Proof) => boolean
  /** Whether the base's ordinary policy lets an item close on a confirmation. */
  readonly mayConfirm: (work: AuditedWork) => boolean
}

/** What each item was at the base. Keys may be renumbered and titles reworded, so the surest likeness is used first. */
const earlierSelves = ({ before, after }: Range) => {
  const selves = new Map<AuditedWork, AuditedWork>()
  const left = new Set(before)
  const names: ReadonlyArray<(work: AuditedWork) => string> = [
    ({ external_key, title, section }) => `${external_key} ${title} ${section}`,
    ({ title, section }) => `${title} ${section}`,
    ({ title }) => foldedTitle(title),
    ({ external_key }) => external_key
  ]
  const pair = (work: AuditedWork, self: AuditedWork | undefined) => self && left.delete(self) && selves.set(work, self)
  const unpaired = () => after.filter((work) => !selves.has(work))
  for (const nameOf of names) {
    const named = Arr.groupBy([...left], (work) => `:${nameOf(work)}`)
    for (const work of unpaired())
      pair(
        work,
        named[`:${nameOf(work)}`]?.find((it) => left.has(it))
      )
  }
  for (const work of unpaired().filter(({ status }) => status === "completed")) {
    pair(
      work,
      [...left].find(({ title }) => meansTheSame(likenessOf(wordingOf(title), wordingOf(work.title))))
    )
  }
  return selves
}

const isApproved = ({ review, by, conversation }: Proof) =>
  review?.state === "approved" &&
  review.by !== undefined &&
  (review.by.kind === "person" || review.by.name !== by.name || (review.conversation ?? conversation) !== conversation)

const isAcceptedByPerson = ({ review }: Proof) => review?.state === "approved" && review.by?.kind === "person"

const problemsOf = (
  range: Range,
  work: AuditedWork,
  earlier: AuditedWork | undefined,
  proof: Proof | undefined
): ReadonlyArray<AuditProblem> => {
  const key = shortKey(work.external_key)
  const problem = (code: AuditProblem["code"], message: string, hint: string): ReadonlyArray<AuditProblem> => [
    {
      code,
      work: work.external_key,
      path: work.place.file ?? work.source.path,
      line: work.place.start_line,
      message: `${key} (${clip(work.title, 60)}) ${message}.`,
      hint
    }
  ]
  const approve = `awr review ${shellWord(key)} --approve`
  const redo = `Finish it again (awr start ${shellWord(key)} --redo), or have a person accept it: ${approve}`
  if (!proof) {
    const stale = range.proofs.some(({ id, task }) => range.added.has(id) && task?.key === work.external_key)
    return stale
      ? problem("proof_mismatch", "has other criteria than its proof", redo)
      : problem(
          "proof_missing",
          "is ticked without a proof",
          `Commit its file in ${proofsFolder}, if there is one. ${redo}`
        )
  }
  if (provenCriteria(proof) !== criteriaHash(work))
    return problem("proof_mismatch", "has other criteria than its proof", redo)
  if (proof.review?.state === "changes_requested")
    return problem(
      "approval_missing",
      "was sent back, and not finished again",
      `Take it up: awr start ${shellWord(key)}`
    )
  if (isAcceptedByPerson(proof)) return []

  const concerns = [
    ...proof.concerns,
    ...(proof.basis === "verified" && proof.changes?.length === 0 ? [{ kind: "no_change" as const }] : [])
  ]
  const [reworded] = earlier ? criteriaFindings(earlier, work) : []
  const lacking =
    range.settings?.commands.filter(
      (line) => !proof.commands.some(({ command, required, passed }) => command === line && required && passed)
    ) ?? []
  const followed = followedChanges(proof)
  return [
    ...(proof.basis === "verified"
      ? lacking.flatMap((line) => problem("check_missing", `was not verified by the required check: ${line}`, redo))
      : []),
    ...(proof.basis === "verified" && range.settings?.prove && !proof.prove
      ? problem("check_missing", "was not tried without its change", redo)
      : []),
    ...(proof.basis !== "verified" && (proof.basis === "declared" || !range.mayConfirm(work))
      ? problem("check_missing", "was only confirmed, which no policy of the base allows", redo)
      : []),
    ...(range.added.has(proof.id) &&
    followed.length > 0 &&
    !followed.some(({ path }) => range.changes.has(path)) &&
    !range.isInBase(proof)
      ? problem(
          "proof_mismatch",
          "has a proof of changes that are not committed",
          `Commit them: ${someOf(followed.map(({ path }) => path))}`
        )
      : []),
    ...(reworded &&
    !concerns.some(({ kind }) => kind === "criteria_changed") &&
    holdingKinds(range.settings).includes("criteria_changed")
      ? problem(
          "concern_uncovered",
          `has lost a criterion, which its proof does not mention: ${findingText(reworded.text)}`,
          `A person can accept that: ${approve}`
        )
      : []),
    ...((proof.review?.state === "waiting" || needsReview(range.settings, concerns)) && !isApproved(proof)
      ? problem(
          "approval_missing",
          `needs an approval${concerns.length > 0 ? ` for ${[...new Set(concerns.map(({ kind }) => kind))].join(", ")}` : ""}`,
          `Look at it: awr review ${shellWord(key)}`
        )
      : [])
  ]
}

/** An approval binds the files of the concerns: what is done to them afterwards needs a proof of its own. */
const covers =
  (range: Range, { kind, path, text }: KindedFinding) =>
  (proof: Proof) =>
    proof.concerns.some((concern) => {
      if (!concern.files.includes(path ?? "")) return false
      const isAsProven = proof.changes?.some((it) => it.path === path && it.after === range.changes.get(it.path)?.after)
      const isNamed =
        concern.kind === kind && concern.findings.some((it) => it.path === path && it.text === findingText(text))
      // These name a script or a setting, and not what it became.
      const isSpecific = kind !== "checks_changed" || path === manifestPath || path?.endsWith("package.json")
      return isAsProven || (kind === "tests_changed" && concern.kind.startsWith("tests_")) || (isNamed && isSpecific)
    })

export const auditRange = (range: Range) => {
  const selves = earlierSelves(range)
  const outlines = range.after.map(outlineWork)
  const added = range.proofs.filter(({ id }) => range.added.has(id))
  // Where ledgers are not written, the tick may follow its proof by any number of merges.
  const [fresh, older] = [
    matchProofs(outlines, added),
    matchProofs(
      outlines,
      range.proofs.filter(({ ticked }) => !ticked)
    )
  ]
  const tasks = range.after.flatMap((work) => {
    const isTicked = work.status === "completed" && selves.get(work)?.status !== "completed"
    const own = fresh.get(work.external_key)
    // A proof whose tick was taken off, or that was sent back, claims nothing.
    const claims = own && (work.status === "completed" || (!own.ticked && own.review?.state !== "changes_requested"))
    const proof = own ?? older.get(work.external_key)
    return isTicked || claims ? { work, proof, problems: problemsOf(range, work, selves.get(work), proof) } : []
  })
  const standing = [
    ...tasks.flatMap(({ proof }) => proof ?? []),
    ...added.filter((proof) => !proof.task && isAcceptedByPerson(proof))
  ]
  const uncovered = range.findings.filter((finding) => !standing.some(covers(range, finding)))
  const problems = uncovered.map(({ kind, path, line = null, text }): AuditProblem => ({
    code: "concern_uncovered",
    work: null,
    path,
    line,
    message: `No proof covers ${kind}: ${findingText(text)}`,
    hint: `Undo it, or have a person accept it: awr review --base ${shellWord(range.base)} --approve`
  }))
  return { tasks, uncovered, problems: [...tasks.flatMap(({ problems }) => problems), ...problems] }
}
