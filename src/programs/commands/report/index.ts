import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { between, optional, text } from "../../../services/domain/fields.ts"
import { WorkReport } from "../../../services/domain/report/report.ts"
import { queryFields, unreadableSource } from "../../core/project/snapshot.ts"
import { reportOnWork } from "../../core/report/report.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { reportMarkdown } from "./markdown.ts"
import { overviewText, storyText } from "./text.ts"

const usualLimit = 20

const Input = Schema.Struct({
  work: text("Tell this work item's story"),
  since: text("A length of time such as 12h, a date, or a commit (1d)"),
  base: text("In place of a period: the tasks that this branch has finished since it left that one"),
  agent: text("Only the tasks that this agent worked on"),
  format: optional(Schema.Literal("text", "markdown"), "markdown is ready to paste as a pull request (text)"),
  limit: optional(between(1, 1000), `How many tasks to show (${usualLimit}, and all in Markdown)`)
}).pipe(
  Schema.filter(
    ({ work, since, base }) =>
      [work, since, base].filter(Boolean).length < 2 || "Give only one of a work item, --since and --base"
  ),
  Schema.filter(({ work, agent }) => !(work && agent) || "--agent takes no work item")
)

const report = defineOperation({
  name: "report",
  description: "See what needs you and how each task went, or write it up as a pull request",
  cli: { positionals: ["work"], example: "awr report --since 12h" },
  input: Input,
  output: Schema.Struct({ ...queryFields, ...WorkReport.fields, markdown: Schema.optional(Schema.String) }),
  handler: Effect.fnUntraced(function* ({ format, limit, ...request }) {
    const isMarkdown = format === "markdown"
    const found = yield* reportOnWork({ ...request, limit: limit ?? (isMarkdown ? Infinity : usualLimit) })
    return isMarkdown ? { ...found, markdown: reportMarkdown(found) } : found
  }),
  render: (output, { agent }) =>
    output.markdown ??
    (output.story && output.tasks[0] ? storyText(output, output.tasks[0]) : overviewText(output, agent)),
  failure: unreadableSource
})

export const operations = [report]
