import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CompletionInput, levelNeeded } from "../../../services/domain/completion/documents.ts"
import {
  branch,
  callerFields,
  flag,
  optional,
  reason,
  required,
  upTo,
  Words,
  workKey,
  writeFields
} from "../../../services/domain/fields.ts"
import { RankedLevel, Sha, Texts } from "../../../services/domain/sources/facts.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { completeWork, confirmWork, draftCompletion } from "../../core/completion/complete.ts"
import { queryFields } from "../../core/project/snapshot.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { checklistFlag, renderTransition, responseView, transitionInView, TransitionResult } from "./transitions.ts"

const Verifying = RankedLevel.pipe(
  Schema.filter((level) => levelNeeded(level) === level || "must be locally_verified or higher")
)

export const prepareCompletion = defineOperation({
  name: "work prepare-completion",
  description: "Check a report, and derive its evidence record and completion input; writes nothing",
  cli: {
    positionals: ["work"],
    example:
      "awr work prepare-completion CART-2 --report report.json --evidence-key cart-2-run --source-sha 3f786850e387550fdab836ed7e6dc881de23001b --level locally_verified --json"
  },
  input: Schema.Struct({
    work: workKey,
    report: required(Words, "The report's path, from the project's root"),
    evidence_key: required(upTo(256), "The key that the evidence will have"),
    source_sha: required(Sha, "The source SHA that was verified"),
    level: required(Verifying, "The level that the report shows"),
    checklist: checklistFlag,
    branch
  }),
  output: Schema.Struct({
    ...queryFields,
    report_sha256: Schema.String,
    evidence: Schema.Struct({
      ...{ external_key: Schema.String, evidence_type: Schema.String, level: RankedLevel, summary: Schema.String },
      ...{ locator: Schema.String, scope: Texts, work: Schema.String, branch: Schema.String },
      ...{ sha256: Schema.String, source_sha: Schema.String, command: Schema.String, verified_at: Schema.Number }
    }),
    completion: CompletionInput
  }),
  handler: draftCompletion,
  render: ({ evidence, completion }) =>
    lines(
      `${evidence.locator} covers every criterion. Nothing was written.`,
      "",
      `Evidence: ${JSON.stringify(evidence)}`,
      `Completion: ${JSON.stringify(completion)}`,
      next("awr evidence add --input FILE, then awr work complete KEY --input FILE")
    )
})

const ClosingInput = Schema.Struct({
  work: workKey,
  reason,
  end_session: flag("End the session too"),
  response_view: responseView,
  ...callerFields,
  ...writeFields
})

const CompleteInput = Schema.Struct({
  ...ClosingInput.fields,
  checklist: checklistFlag,
  completion: required(CompletionInput, "The completion input: each criterion with its evidence")
})

const complete = defineOperation({
  name: "work complete",
  description: "Complete work on recorded evidence",
  cli: {
    positionals: ["work"],
    flags: { completion: "input" },
    files: { completion: "cwd" },
    example: 'awr work complete CART-2 --reason "Tests pass" --input completion.json --expected-revision 14'
  },
  input: CompleteInput,
  output: TransitionResult,
  handler: (input) => Effect.map(completeWork(input), transitionInView(input.response_view)),
  render: renderTransition
})

const confirm = defineOperation({
  name: "work confirm",
  description: "Complete work that an ordinary policy covers; this never counts as verified",
  cli: { positionals: ["work"], example: 'awr work confirm DOC-1 --reason "The owner read it" --expected-revision 14' },
  input: Schema.Struct({
    ...ClosingInput.fields,
    kind: optional(
      Schema.Literal("user_confirmation", "business_check"),
      "What the completion rests on (user_confirmation)"
    )
  }),
  output: TransitionResult,
  handler: (input) => Effect.map(confirmWork(input), transitionInView(input.response_view)),
  render: renderTransition
})

export const completionOperations = [prepareCompletion, complete, confirm]
