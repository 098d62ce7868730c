import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { resolve } from "node:path"
import { Files } from "../../../services/Files.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { decodeInput, decodeText, describeMismatch } from "../../../services/domain/decode.ts"
import { InvalidInput, RuleViolation } from "../../../services/domain/errors.ts"
import { text } from "../../../services/domain/fields.ts"
import { sha256 } from "../../../services/domain/hash.ts"
import {
  assessSecrets,
  ContentReview,
  flawIn,
  receiptPath,
  reviewLimits
} from "../../../services/domain/secrets/review.ts"
import { findSecrets, policyVersion } from "../../../services/domain/secrets/screen.ts"
import { lines, next, table } from "../../../services/domain/text/layout.ts"
import { plural, shellWord } from "../../../services/domain/text/wording.ts"
import { exists, pathFrom, readJson, refuseSecrets } from "../../core/project/files.ts"
import { defineOperation } from "../../runtime/operation.ts"

const assessSource = Effect.fnUntraced(function* (given: string) {
  const files = yield* Files
  const { root } = yield* Workspace
  const roots = yield* Effect.orElseSucceed(
    Effect.map((yield* SourceIndex).project, (it) => it.authorizedRoots),
    () => []
  )
  const path = pathFrom(root, resolve(root, given))
  yield* files.confine(path, roots)
  const bytes = yield* files.read(path, reviewLimits.bytes)
  const findings = findSecrets(yield* decodeText(path, bytes))
  if (findings.length <= reviewLimits.findings)
    return { path, assessment: assessSecrets(path, sha256(bytes), findings) }
  return yield* new InvalidInput({
    message: `${path} has ${findings.length} findings, over the review limit of ${reviewLimits.findings}.`,
    hint: "Replace the values with placeholders, or split the file."
  })
})

const asJson = (review: ContentReview) => `${JSON.stringify(review, null, 2)}\n`

const writeDraft = Effect.fnUntraced(function* (source: string, draft: string) {
  const { root, cwd } = yield* Workspace
  const { assessment } = yield* assessSource(source)
  const decisions = assessment.findings
    .filter(({ reviewable }) => reviewable)
    .map(({ id }) => ({ finding_id: id, reason: "" }))
  yield* (yield* Files).create(
    resolve(cwd, draft),
    asJson({ version: 1, project_root: root, reviewer: "", reviewed_at: null, decisions, assessment })
  )
  return { ok: decisions.length === assessment.findings.length, status: "drafted" as const, path: draft, assessment }
})

const accept = Effect.fnUntraced(function* (given: string) {
  const files = yield* Files
  const { root, cwd } = yield* Workspace
  const refuse = (message: string) =>
    new RuleViolation({
      message,
      hint: `Correct ${given}, or write a new draft: awr intake review --source PATH --write-draft FILE`,
      details: { policy_version: policyVersion }
    })
  const review = yield* Either.mapLeft(decodeInput(ContentReview, yield* readJson(resolve(cwd, given))), (it) =>
    refuse(`This is not a review: ${describeMismatch(it)}.`)
  )
  yield* refuseSecrets({ reviewer: review.reviewer, reviewed_at: review.reviewed_at, decisions: review.decisions })
  if (review.project_root !== root) return yield* refuse("That review was written for another project.")
  const { path: source, assessment } = yield* assessSource(review.assessment.locator.replace("project://", ""))
  const flaw = flawIn(review, assessment)
  if (flaw) return yield* refuse(flaw)
  const path = receiptPath(source, assessment.source_sha256)
  if (!(yield* exists(path))) yield* files.create(path, asJson(review))
  return { ok: true, status: "accepted" as const, path, assessment }
})

export const intakeReview = defineOperation({
  name: "intake review",
  description: "Approve values in a source that look like secrets but are public; it works before init",
  cli: { example: "awr intake review --source docs/notes.md --write-draft ../review.json" },
  input: Schema.Struct({
    source: text("The file to review, from the project's root"),
    write_draft: text("Write its findings to this new file, to be filled in"),
    from_review: text("Accept this filled-in draft")
  }).pipe(
    Schema.filter(
      ({ source, write_draft, from_review }) =>
        (from_review ? !source && !write_draft : Boolean(source && write_draft)) ||
        "Give --source with --write-draft, or --from-review alone"
    )
  ),
  output: Schema.Struct({
    ok: Schema.Boolean,
    status: Schema.Literal("drafted", "accepted"),
    path: Schema.String,
    assessment: ContentReview.fields.assessment
  }),
  handler: Effect.fnUntraced(function* ({ source = "", write_draft = "", from_review }) {
    return from_review ? yield* accept(from_review) : yield* writeDraft(source, write_draft)
  }),
  render: ({ ok, status, path, assessment: { findings, locator } }) =>
    status === "accepted"
      ? lines(
          `Stored the receipt at ${path}. It holds until the file changes.`,
          next("repeat the command that was refused")
        )
      : lines(
          `${plural(findings.length, "finding")} in ${locator.replace("project://", "")}; the draft is ${path}`,
          table(findings.slice(0, 30).map(({ line, category, signature }) => [`line ${line}`, category, signature])),
          ok &&
            next(
              findings.length === 0
                ? "nothing needs a review"
                : `look at each line, fill in reviewer, reviewed_at and every reason, then awr intake review --from-review ${shellWord(path)}`
            )
        ),
  failure: ({ ok }) =>
    ok
      ? undefined
      : new RuleViolation({
          message: "The file holds a credential, and no review can approve one.",
          hint: "Take it out of the file, and revoke it.",
          details: { category: "credential", policy_version: policyVersion }
        })
})
