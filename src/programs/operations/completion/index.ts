import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CompletionInput, levelNeeded } from "../../../services/domain/completion/documents.ts"
import { agreementGate, checksGate, coverageGate, criteriaGate } from "../../../services/domain/completion/gates.ts"
import { RankedLevel, Sha, Texts } from "../../../services/domain/facts.ts"
import { sha256 } from "../../../services/domain/hash.ts"
import { findBranch } from "../branches.ts"
import { actingSession } from "../caller.ts"
import { commitToLedger } from "../commit.ts"
import { branch, callerFields, flag, optional, reason, required, upTo, Words, workKey, writeFields } from "../fields.ts"
import { findWork } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { queryFields, queryResult, takeSnapshot, unreadableSource } from "../snapshot.ts"
import { lines, next } from "../text.ts"
import { describeChange, inView, renderTransition, responseView, TransitionResult } from "../work/transition-result.ts"
import { type Closing, completeOnConfirmation, completeOnEvidence } from "./complete.ts"
import { decodeReport, latestNow, loadReport, pass } from "./reports.ts"

const Verifying = RankedLevel.pipe(
  Schema.filter((level) => levelNeeded(level) === level || "must be locally_verified or higher")
)

const prepareCompletion = defineOperation({
  name: "work prepare-completion",
  description: "Check a report, and derive its evidence record and completion input; writes nothing",
  cli: {
    positionals: ["work"],
    example:
      "awr work prepare-completion CART-2 --report report.json --evidence-key cart-2-run --source-sha SHA --level locally_verified --json"
  },
  input: Schema.Struct({
    work: workKey,
    report: required(Words, "The report's path, from the project's root"),
    evidence_key: required(upTo(256), "The key that the evidence will have"),
    source_sha: required(Sha, "The source SHA that was verified"),
    level: required(Verifying, "The level that the report shows"),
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
  handler: Effect.fnUntraced(function* ({ evidence_key, source_sha, level, ...input }) {
    const result = queryResult(yield* takeSnapshot())
    yield* unreadableSource(result) ?? Effect.void
    const { external_key: work, acceptance: criteria } = yield* findWork(input.work)
    const acceptance = criteria.map((criterion) => ({ criterion, evidence: [evidence_key] }))
    const completion = { version: 1 as const, source_sha, minimum_level: level, acceptance }
    yield* pass(criteriaGate(criteria, completion))

    const { path: locator, bytes } = yield* loadReport(input.report)
    const report = yield* decodeReport(locator, bytes)
    const { command, scope, verified_at } = report
    const evidence = {
      ...{
        external_key: evidence_key,
        evidence_type: "completion_report",
        level,
        summary: `Checks of ${work} by: ${command}`
      },
      ...{ locator, scope, work, branch: (yield* findBranch(input.branch)).name },
      ...{ sha256: sha256(bytes), source_sha, command, verified_at }
    }
    yield* pass(
      agreementGate(report, evidence, work, yield* latestNow) ??
        checksGate(report, criteria) ??
        coverageGate([report], criteria)
    )
    return { ...result, report_sha256: evidence.sha256, evidence, completion }
  }),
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

const closeBy = <E, R>(
  name: string,
  input: typeof ClosingInput.Type,
  plan: (closing: Closing) => Effect.Effect<Effect.Effect.Success<ReturnType<typeof completeOnConfirmation>>, E, R>
) =>
  commitToLedger({ name, input }, ({ project }) =>
    Effect.gen(function* () {
      const work = yield* findWork(input.work)
      const session = yield* actingSession(input, work.external_key)
      const { write, changes } = yield* plan({
        project,
        work,
        session,
        reason: input.reason,
        endSession: input.end_session
      })
      return { write, result: describeChange("complete", work, input.reason, changes) }
    })
  ).pipe(Effect.map(inView(input.response_view)))

const CompleteInput = Schema.Struct({
  ...ClosingInput.fields,
  completion: required(CompletionInput, "The completion input: each criterion with its evidence")
})

export const completeWork = (input: typeof CompleteInput.Type) =>
  closeBy("work complete", input, (closing) => completeOnEvidence(closing, input.completion, closing.work.acceptance))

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
  handler: completeWork,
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
  handler: (input) =>
    closeBy("work confirm", input, (closing) => completeOnConfirmation(closing, input.kind ?? "user_confirmation")),
  render: renderTransition
})

export const completionOperations = [prepareCompletion, complete, confirm]
