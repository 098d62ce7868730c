import * as Schema from "effect/Schema"
import { callerFields, optional, requestKey, text, texts, upTo, Words } from "../../../services/domain/fields.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { addWork } from "../../core/ledger/create.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { createdLines, CreatedWork } from "../../views/ledger-changes.ts"

const add = defineOperation({
  name: "add",
  description: "File a task, or a whole plan, in the ledger at once. Your own work stays as it is",
  cli: {
    positionals: ["title"],
    flags: { criteria: "criterion", tags: "tag" },
    textFiles: ["plan"],
    example: 'awr add "Print the receipt" --criterion "The tax has its own line" --after CART-2'
  },
  input: Schema.Struct({
    title: optional(upTo(4096), "What the task is, in a line"),
    criteria: optional(Schema.Array(upTo(4096)), "A criterion that it must meet"),
    after: texts("Work that must be completed first"),
    parent: text("The work that it is a part of; this is how a task is split"),
    priority: text("Its priority, such as P1"),
    tags: texts("A tag to give it"),
    plan: optional(
      Words,
      'Many tasks: a nested Markdown checklist with "Acceptance:" lines and "(depends on …)", or JSON'
    ),
    ledger: text("The ledger to add to, when there are several"),
    ...callerFields,
    request_key: requestKey
  }).pipe(
    Schema.filter(
      ({ title, plan }) => (title === undefined) !== (plan === undefined) || "Give a title or --plan, one of the two"
    )
  ),
  output: CreatedWork,
  handler: addWork,
  render: (output) =>
    lines(
      createdLines(output),
      next(output.found_during ? `carry on with ${shortKey(output.found_during)}` : "awr start")
    )
})

export const operations = [add]
