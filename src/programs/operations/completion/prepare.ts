import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CompletionInput, levelNeeded } from "../../../services/domain/completion/documents.ts"
import { agreementGate, checksGate, coverageGate, criteriaGate } from "../../../services/domain/completion/gates.ts"
import { RankedLevel, Sha, Texts } from "../../../services/domain/facts.ts"
import { sha256 } from "../../../services/domain/hash.ts"
import { findBranch } from "../branches.ts"
import { branch, required, upTo, Words, workKey } from "../fields.ts"
import { findWork } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { queryFields, queryResult, takeSnapshot, unreadableSource } from "../snapshot.ts"
import { lines, next } from "../text.ts"
import { decodeReport, latestNow, loadReport, pass } from "./reports.ts"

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
