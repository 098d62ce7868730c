import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Currency, currencyOf, rankOf } from "../../../services/domain/completion/documents.ts"
import { NotFound } from "../../../services/domain/errors.ts"
import {
  between,
  branch,
  Digest,
  flag,
  maxBytes,
  optional,
  required,
  sourceShaField,
  text,
  upTo,
  Words,
  writeFields,
  writtenFields
} from "../../../services/domain/fields.ts"
import { Evidence } from "../../../services/domain/journal/records.ts"
import { EvidenceLevel, Sha, Text } from "../../../services/domain/sources/facts.ts"
import { details, lines, next, section } from "../../../services/domain/text/layout.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import {
  addEvidence,
  evidenceNamed,
  localPath,
  placeOfReport,
  ReportPlace,
  reportPlaceNotes
} from "../../core/completion/evidence.ts"
import { readBody } from "../../core/project/files.ts"
import { queryFields, queryResult, takeSnapshot } from "../../core/project/snapshot.ts"
import { findBranch } from "../../core/sessions/branches.ts"
import { defineOperation } from "../../runtime/operation.ts"

const proofFields = ["sha256", "source_sha", "command", "verified_at"] as const

const AddInput = Schema.Struct({
  external_key: required(upTo(256), "A key that no other evidence has"),
  evidence_type: required(upTo(128), "Its kind, such as completion_report"),
  level: required(EvidenceLevel, "How far the work was shown to go"),
  summary: required(upTo(8192), "What it shows"),
  locator: required(upTo(4096), "Where the report is, from the project's root"),
  scope: required(Schema.Array(Words), "What was covered"),
  work: text("The work that it is for"),
  work_item_key: text("Another name for work"),
  sha256: optional(Digest, "The report's hash"),
  source_sha: optional(Sha, "The source SHA that was verified"),
  command: optional(upTo(8192), "The command that was run"),
  verified_at: optional(between(0), "When, in Unix milliseconds"),
  branch,
  branch_id: optional(Schema.NullOr(Words), "Another name for branch"),
  ...writeFields
}).pipe(
  Schema.filter((input) => {
    const missing = proofFields.filter((field) => input[field] === undefined)
    return (
      rankOf(input.level) < rankOf("locally_verified") ||
      missing.length === 0 ||
      `${input.level} evidence needs ${missing.join(", ")}`
    )
  })
)

const add = defineOperation({
  name: "evidence add",
  description: "Record evidence; nothing is run or checked until completion",
  cli: { inputFile: {}, example: "awr evidence add --input evidence.json --expected-revision 12" },
  input: AddInput,
  output: Schema.Struct({ ...writtenFields, evidence: Evidence }),
  handler: addEvidence,
  render: ({ evidence, project_revision }) =>
    lines(
      `Recorded ${evidence.external_key} as ${evidence.level} (revision ${project_revision})`,
      next(`awr evidence show ${shellWord(evidence.external_key)}`)
    )
})

const show = defineOperation({
  name: "evidence show",
  description: "Show one evidence record",
  cli: { positionals: ["id"], example: "awr evidence show cart-2-run --content" },
  input: Schema.Struct({
    id: required(Words, "Its key or ID"),
    source_sha: sourceShaField,
    content: flag("Include the report"),
    max_bytes: maxBytes
  }),
  output: Schema.Struct({
    ...queryFields,
    evidence: Evidence.omit("report"),
    currency: Currency,
    report_in: ReportPlace,
    content: Text
  }),
  handler: Effect.fnUntraced(function* (input) {
    const snapshot = yield* takeSnapshot()
    const found = yield* evidenceNamed(input.id)
    if (!found)
      return yield* new NotFound({
        message: `There is no evidence ${input.id}.`,
        hint: "A work item lists its own: awr work show KEY"
      })
    const { report, ...evidence } = found
    return {
      ...queryResult(snapshot),
      evidence,
      report_in: yield* placeOfReport(found),
      currency: currencyOf(found, input.source_sha, (yield* findBranch()).id),
      content: input.content ? (report ?? (yield* readBody(localPath(evidence.locator), input.max_bytes))) : null
    }
  }),
  render: ({ evidence, currency, report_in, content }) =>
    lines(
      `${evidence.external_key}: ${evidence.summary}`,
      details({
        Level: evidence.level,
        Work: evidence.work,
        Command: evidence.command ?? "none",
        Report: evidence.locator,
        Note: reportPlaceNotes[report_in],
        SHA: evidence.source_sha,
        Currency: currency
      }),
      section("Report", content === null ? [] : [content]),
      next("awr status")
    )
})

export const operations = [add, show]
