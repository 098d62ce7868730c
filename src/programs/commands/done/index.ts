import * as Schema from "effect/Schema"
import { optional, ownWorkFields, upTo, writtenFields } from "../../../services/domain/fields.ts"
import { Evidence } from "../../../services/domain/journal/records.ts"
import { BriefProof, partyName } from "../../../services/domain/proof/proof.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { keyAndTitle, shortKey, Work } from "../../../services/domain/sources/projection.ts"
import { lines, next, numbered, section } from "../../../services/domain/text/layout.ts"
import { someOf } from "../../../services/domain/text/wording.ts"
import { finishWork } from "../../core/completion/done.ts"
import { unwrittenFields } from "../../core/ledger/change-status.ts"
import { keyWord } from "../../core/project/lookup.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { completionLines, describeCommands } from "../../views/proofs.ts"
import { unwrittenNote } from "../../views/work-rows.ts"

const Check = upTo(4096).pipe(
  Schema.filter((check) => /^\d+\s*=\s*\S/.test(check) || 'must read N=DETAILS, as in 1="3 cases pass"')
)

const Input = Schema.Struct({
  checks: optional(Schema.Array(Check), "N=DETAILS: what you saw that meets criterion N; one for each"),
  confirm: optional(
    upTo(4096),
    "Close work that has nothing to run, on this confirmation; it never counts as verified"
  ),
  ...ownWorkFields
}).pipe(Schema.filter(({ checks, confirm }) => !(checks && confirm) || "Give checks or a confirmation, not both"))

const Brief = Work.pick("external_key", "title")

const done = defineOperation({
  name: "done",
  description: "Complete your work, on a passing verify and a check of each criterion",
  cli: {
    flags: { checks: "check" },
    example: 'awr done --check 1="2 apples cost 214" --check 2="An empty basket costs 0"'
  },
  input: Input,
  output: Schema.Struct({
    ...writtenFields,
    work: Brief,
    completion: Schema.Literal("verified", "user_confirmation", "in_review"),
    proof: BriefProof,
    open_loops: Texts,
    /** With a proof file: that, the ledger and the work's files, as far as they are not committed. */
    to_commit: Texts,
    evidence: Schema.NullOr(Evidence.pick("external_key", "locator", "command", "source_sha")),
    title_is_criterion: Schema.Boolean,
    ...unwrittenFields,
    next_work: Schema.NullOr(Brief)
  }),
  handler: finishWork,
  render: ({ work, evidence, proof, to_commit, title_is_criterion, next_work, ...output }) =>
    lines(
      `${shortKey(work.external_key)} ${
        proof.review
          ? "is held for review, and does not count as verified yet."
          : evidence
            ? `is completed, verified by: ${describeCommands(proof)}`
            : `is completed, on the confirmation of ${partyName(proof.by)}; that does not count as verified.`
      }`,
      completionLines(work.external_key, proof),
      to_commit.length > 0 && `Still to commit: ${someOf(to_commit)}`,
      evidence && title_is_criterion && "It has no criteria, so its title served as the one.",
      unwrittenNote(output),
      section(
        `Still open; file each with awr add, or close it with awr work close-loop ${keyWord(work.external_key)} N`,
        numbered(output.open_loops)
      ),
      next(
        next_work ? `awr start takes ${keyAndTitle(next_work, ", ", 60)}` : "awr status; no more work is free for you"
      )
    )
})

export const operations = [done]
