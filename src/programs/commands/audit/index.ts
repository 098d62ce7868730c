import * as Schema from "effect/Schema"
import { posix } from "node:path"
import { EvidenceMissing, placeOf } from "../../../services/domain/errors.ts"
import { flag, optional, required, Words } from "../../../services/domain/fields.ts"
import { AuditProblem } from "../../../services/domain/proof/audit.ts"
import { BriefProof } from "../../../services/domain/proof/proof.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, section, table } from "../../../services/domain/text/layout.ts"
import { quotedOutput } from "../../../services/domain/text/output.ts"
import { clip, plural, someOf } from "../../../services/domain/text/wording.ts"
import { CheckRun } from "../../core/executions/run-once.ts"
import { audit } from "../../core/proof/audit.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { describeReview } from "../../views/proofs.ts"

const Input = Schema.Struct({
  base: required(Words, "The branch or commit that the work is to be merged into"),
  rerun: flag("Also run the checks that the base requires"),
  format: optional(Schema.Literal("text", "github"), "github adds annotations for a workflow (text)")
})

const Audit = Schema.Struct({
  ok: Schema.Boolean,
  base: Schema.String,
  merge_base: Schema.String,
  head: Schema.String,
  /** The project's folder from the top of the repository. Other paths start at the project. */
  prefix: Schema.String,
  tasks: Schema.Array(
    Schema.Struct({
      external_key: Schema.String,
      title: Schema.String,
      ok: Schema.Boolean,
      proof: Schema.NullOr(BriefProof)
    })
  ),
  problems: Schema.Array(AuditProblem),
  reruns: Schema.Array(CheckRun),
  /** These were not looked at. */
  uncommitted_proofs: Texts
})

const mostShown = 20

const escaped = (text: string, special: RegExp) => text.replace(special, encodeURIComponent)

const annotation =
  (prefix: string) =>
  ({ code, path, line, message, hint }: AuditProblem) => {
    const place = [
      ...(path ? [`file=${escaped(posix.join(prefix, path), /[%\r\n:,]/g)}`] : []),
      ...(line ? [`line=${line}`] : [])
    ]
    return `::error ${[...place, `title=awr ${code}`].join(",")}::${escaped(`${message}\n${hint}`, /[%\r\n]/g)}`
  }

const problemLines = (problems: ReadonlyArray<AuditProblem>) => [
  ...problems
    .slice(0, mostShown)
    .flatMap(({ path, line, message, hint }, at, shown) => [
      `  ${path && !message.startsWith(path) ? `${placeOf(path, { line: line ?? undefined })}: ` : ""}${clip(message, 300)}`,
      ...(shown[at + 1]?.hint === hint ? [] : [`    ${hint}`])
    ]),
  ...(problems.length > mostShown ? [`  … and ${problems.length - mostShown} more; --json has them all`] : [])
]

const remarkOnProof = (proof: typeof BriefProof.Type | null) =>
  proof &&
  [
    `by ${proof.by.name}`,
    ...proof.concerns.map(({ kind }) => kind),
    ...(proof.review ? [describeReview(proof.review)] : [])
  ].join("; ")

const render = (
  { ok, base, merge_base, prefix, tasks, problems, reruns, uncommitted_proofs }: typeof Audit.Type,
  { format }: typeof Input.Type
) => {
  const report = lines(
    `${plural(tasks.length, "task")} completed since ${base} (${merge_base.slice(0, 8)}), and ${ok ? "no problems" : plural(problems.length, "problem")}.`,
    table(
      tasks
        .slice(0, mostShown)
        .map((task) => [
          task.ok ? "ok" : "FAIL",
          shortKey(task.external_key),
          clip(task.title, 50),
          remarkOnProof(task.proof)
        ])
    ),
    reruns.flatMap(({ command, outcome, output_tail }) => [
      output_tail !== "" && quotedOutput(output_tail),
      `${clip(command)} ${outcome}.`
    ]),
    section("Problems", problemLines(problems)),
    uncommitted_proofs.length > 0 &&
      `\nOnly commits are audited, and these are not committed: ${someOf(uncommitted_proofs)}`
  )
  // A workflow obeys any line that starts with two colons, or that holds ##[, whoever wrote it.
  return format === "github"
    ? lines(report.replace(/^(\s*):(?=:)|##(?=\[)/gm, "$& "), problems.map(annotation(prefix)))
    : report
}

const auditOperation = defineOperation({
  name: "audit",
  description: "Check that every task ticked since a base has a proof, and every concern its approval; for CI",
  cli: { example: "awr audit --base origin/main --rerun" },
  input: Input,
  output: Audit,
  handler: audit,
  render,
  failure: ({ ok, problems: [first, ...others] }) =>
    ok || !first
      ? undefined
      : new EvidenceMissing({
          message: `The audit found ${plural(others.length + 1, "problem")}.`,
          hint: first.hint,
          details: { problems: others.length + 1 }
        })
})

export const operations = [auditOperation]
