import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { NotFound } from "../../../services/domain/errors.ts"
import { callerFields, flag, optional, text, upTo, writtenFields } from "../../../services/domain/fields.ts"
import { limits } from "../../../services/domain/limits.ts"
import { concernsOf } from "../../../services/domain/proof/concerns.ts"
import { Concern, describeLanding, Proof } from "../../../services/domain/proof/proof.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { shortKey, Work } from "../../../services/domain/sources/projection.ts"
import { details, lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { quotedOutput } from "../../../services/domain/text/output.ts"
import { plural, shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { knownProofs } from "../../../services/proofs.ts"
import { findWork, keyWord } from "../../core/project/lookup.ts"
import { workRow, WorkRow } from "../../core/project/queues.ts"
import { takeSnapshot } from "../../core/project/snapshot.ts"
import { diffOfProof } from "../../core/proof/diff.ts"
import { provenOutcome, reviewWork } from "../../core/proof/review.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { concernLines, describeReview, proofDetails } from "../../views/proofs.ts"
import { workTable } from "../../views/work-rows.ts"

const Input = Schema.Struct({
  work: text("The work item (default: list what waits)"),
  approve: flag("Let it count. A person can also accept a tick that has no proof"),
  changes: optional(upTo(8192), "Send it back, and tell its author what to change"),
  base: text("In place of a work item: the concerns since this commit that no proof covers"),
  full: flag("Print the whole diff"),
  ...callerFields
}).pipe(
  Schema.filter(({ approve, changes }) => !(approve && changes) || "Give --approve or --changes, not both"),
  Schema.filter(
    ({ work, base, changes }) => !(base && (work || changes)) || "--base takes no work item and no --changes"
  ),
  Schema.filter(
    ({ work, base, approve, changes }) => Boolean(work ?? base) || !(approve ?? changes) || "Name the work item"
  )
)

const Output = Schema.Struct({
  ...writtenFields,
  /** Without a work item or a base. */
  waiting: Schema.optional(Schema.Array(WorkRow)),
  unreadable_proofs: Schema.optional(Texts),
  work: Schema.optional(Work.pick("external_key", "title", "landing")),
  proof: Schema.optional(Proof),
  diff: Schema.optional(Texts),
  /** The changed files whose versions this clone lacks. */
  diff_missing: Schema.optional(Texts),
  /** With a base. */
  uncovered: Schema.optional(Schema.Array(Concern)),
  /** After a verdict. */
  to_commit: Schema.optional(Texts)
})

const audits = Effect.promise(() => import("../../core/proof/audit.ts"))

const showWork = Effect.fnUntraced(function* (name: string) {
  const work = yield* findWork(name)
  const { proof } = (yield* provenOutcome(work)) ?? {}
  if (!proof) {
    const key = keyWord(work.external_key)
    const hint =
      work.completion === "declared"
        ? `A person can accept its tick as it is: awr review ${key} --approve`
        : "See what waits: awr review"
    return yield* new NotFound({ message: `${shortKey(work.external_key)} has no proof.`, hint })
  }
  const { lines, missing } = yield* diffOfProof(proof, work.landing)
  return { work: Struct.pick(work, "external_key", "title", "landing"), proof, diff: lines, diff_missing: missing }
})

const handle = Effect.fnUntraced(function* (input: typeof Input.Type) {
  const { work, base } = input
  if (work !== undefined && (input.approve || input.changes))
    return Struct.omit(yield* reviewWork({ ...input, work }), "proposal", "event")
  const head = { ok: true, project_revision: (yield* takeSnapshot()).revision }
  if (work !== undefined) return { ...head, ...(yield* showWork(work)) }
  if (base !== undefined && input.approve)
    return { ...head, ...(yield* (yield* audits).approveRange({ ...input, base })) }
  if (base !== undefined)
    return { ...head, uncovered: concernsOf((yield* (yield* audits).examineRange(base)).uncovered, []) }
  const waiting = yield* (yield* SourceIndex).work({ inReview: true }, { limit: limits.sample })
  return {
    ...head,
    waiting: waiting.map((item) => workRow(item, new Map(), [])),
    unreadable_proofs: (yield* knownProofs).faults
  }
})

const shownDiffLines = 120

const renderProof = (
  { work, diff = [], diff_missing = [] }: typeof Output.Type,
  proof: Proof,
  { full }: typeof Input.Type
) => {
  const key = keyWord(work?.external_key ?? "")
  const shown = full ? diff : diff.slice(0, shownDiffLines).map((line) => line.slice(0, 200))
  const source = proof.branch
    ? `Fetch the branch that has them: git fetch origin ${shellWord(proof.branch)}`
    : "They are too large, or were never committed."
  return lines(
    `${shortKey(work?.external_key ?? "")}: ${work?.title}`,
    details({ ...proofDetails(proof), Landing: work?.landing && `it ${describeLanding(work.landing)}` }),
    section(
      "Criteria, and what its author says they saw",
      proof.criteria.flatMap(({ text, seen }, at) => table([[`${at + 1}. ${text}`], ...(seen ? [[`   ${seen}`]] : [])]))
    ),
    section("Concerns", concernLines(proof.concerns, 10)),
    section("Diff", shown.map(quotedOutput)),
    shown.length < diff.length && `… and ${plural(diff.length - shown.length, "more line")}: awr review ${key} --full`,
    diff_missing.length > 0 && `\nThis clone cannot show the changes to ${someOf(diff_missing)}. ${source}`,
    next(
      proof.review?.state === "waiting" ? `awr review ${key} --approve, or --changes "what to change"` : "awr review"
    )
  )
}

const render = (output: typeof Output.Type, input: typeof Input.Type) => {
  const { waiting = [], work, proof, uncovered, to_commit } = output
  if (to_commit && proof?.review) {
    return lines(
      `${work ? shortKey(work.external_key) : "The range"} is ${describeReview(proof.review)}`,
      work ? [] : concernLines(proof.concerns),
      to_commit.length > 0
        ? `Still to commit: ${someOf(to_commit)}`
        : proof.file &&
            "Its proof file is in another checkout, which gets this verdict at its next awr command. If awr run did the work, run that again to land it.",
      next(work && input.changes ? `awr start ${keyWord(work.external_key)}, by its author` : "awr review")
    )
  }
  if (proof) return renderProof(output, proof, input)
  if (uncovered) {
    const base = shellWord(input.base ?? "")
    return uncovered.length === 0
      ? lines("A proof covers every concern.", next(`awr audit --base ${base}`))
      : lines("No proof covers these", concernLines(uncovered, 10), next(`awr review --base ${base} --approve`))
  }
  return lines(
    waiting.length === 0
      ? "Nothing waits for review."
      : `${plural(waiting.length, "task waits", "tasks wait")} for review`,
    workTable(waiting, { status: false }),
    section("These proofs cannot be read", table((output.unreadable_proofs ?? []).map((fault) => [fault]))),
    next(waiting[0] ? `awr review ${keyWord(waiting[0].external_key)}` : "awr status")
  )
}

const review = defineOperation({
  name: "review",
  description: "See the work that a concern holds, and approve it or send it back",
  cli: { positionals: ["work"], example: 'awr review CART-2 --changes "Put the rounding test back"' },
  input: Input,
  output: Output,
  handler: handle,
  render
})

export const operations = [review]
