// A report to paste into a pull request. It names no folder of this machine and quotes no log.
import { placeOf } from "../../../services/domain/errors.ts"
import { Concern, isLost, partyName } from "../../../services/domain/proof/proof.ts"
import { ChangeSize, TaskReport, WorkReport } from "../../../services/domain/report/report.ts"
import { withholdCredentials } from "../../../services/domain/secrets/screen.ts"
import { keyAndTitle, shortKey } from "../../../services/domain/sources/projection.ts"
import { markdownCode as code, markdownText as text } from "../../../services/domain/text/markdown.ts"
import { localTime } from "../../../services/domain/text/time.ts"
import { plural } from "../../../services/domain/text/wording.ts"
import { describeReview, describeTrial, sharingNote } from "../../views/proofs.ts"
import { basisRemark, lineCounts, outcomeName, sizeWords } from "./words.ts"

const most = { files: 20, findings: 10 }

const list = (title: string, items: ReadonlyArray<string>) =>
  items.length === 0 ? [] : [`**${title}**`, items.map((item) => `- ${item}`).join("\n")]

const andMore = (count: number) => (count > 0 ? [`and ${count} more`] : [])

const fileItems = ({ files, file_total }: ChangeSize) => [
  ...files
    .slice(0, most.files)
    .map((file) => `${code(file.path)}${file.action === "changed" ? "" : ` (${file.action})`}${lineCounts(file)}`),
  ...andMore(file_total - Math.min(files.length, most.files))
]

const concernItems = ({ kind, findings }: Concern) => [
  ...findings
    .slice(0, most.findings)
    .map(
      ({ path, line, text: found }) =>
        `${code(kind)}${path ? ` in ${code(placeOf(path, { line }))}` : ""}: ${code(found)}`
    ),
  ...andMore(findings.length - most.findings)
]

const standingWords = (task: TaskReport) => {
  const { outcome, finished_by, review } = task
  const remark = basisRemark(task)
  const sentences = [
    finished_by
      ? `Finished by ${partyName(finished_by)}.`
      : outcome !== "done" && `Not finished: ${outcomeName(outcome)}.`,
    remark && `It was ${remark}.`,
    isLost(task.landing) && `It has since been ${outcome}.`,
    review && `It ${review.state === "waiting" ? "" : "was "}${describeReview(review)}.`,
    sharingNote(task)
  ]
  return text(sentences.filter(Boolean).join(" "))
}

const taskBlocks = (task: TaskReport) => {
  const key = shortKey(task.external_key)
  const tick = task.basis === null || task.basis === "declared" ? "[ ]" : "[x]"
  return [
    // A key that AWR made of the title means nothing to a reader.
    `## ${text(key === task.external_key ? keyAndTitle(task, ": ") : task.title)}`,
    standingWords(task),
    ...(task.change ? list(`What changed: ${sizeWords(task.change)}`, fileItems(task.change)) : []),
    ...list(
      "Criteria",
      task.criteria.map((it) => `${tick} ${text(it.text)}${it.seen ? `\n  - Seen: ${text(it.seen)}` : ""}`)
    ),
    ...list("Checks", [
      ...task.checks.map(
        ({ command, required, passed }) =>
          `${code(command)} ${passed ? "passed" : "failed"}${required ? "" : " (the author's choice)"}`
      ),
      ...(task.prove ? [text(describeTrial(task.prove))] : [])
    ]),
    ...list("Concerns", task.concerns.flatMap(concernItems)),
    ...list("Open loops", task.open_loops.map(text))
  ]
}

export const reportMarkdown = ({ tasks, task_total, range, since, story }: WorkReport): string => {
  const count = plural(task_total, "task")
  const opening = range
    ? [
        `This finishes ${count} since ${code(range.base)}, and changes ${sizeWords(range.change)}.`,
        ...list("The audit finds", range.problems.map(text))
      ]
    : story
      ? []
      : [`Since ${localTime(since ?? 0)} there was work on ${count}.`]
  const others = range?.other_files ?? []
  const blocks = [
    ...opening,
    ...tasks.flatMap(taskBlocks),
    ...(task_total > tasks.length ? [`Left out: ${plural(task_total - tasks.length, "more task")}.`] : []),
    ...(others.length > 0
      ? [
          "## Other changes",
          ...list("No task accounts for these", [
            ...others.slice(0, most.files).map(code),
            ...andMore(others.length - most.files)
          ])
        ]
      : [])
  ]
  return withholdCredentials(blocks.join("\n\n"))
}
