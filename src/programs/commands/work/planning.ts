import * as Schema from "effect/Schema"
import { flag, optional, text, workKey } from "../../../services/domain/fields.ts"
import { Text, Texts } from "../../../services/domain/sources/facts.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next, table } from "../../../services/domain/text/layout.ts"
import { clip, plural, someOf } from "../../../services/domain/text/wording.ts"
import { createExample, createWork } from "../../core/ledger/create.ts"
import { editExample, editWork } from "../../core/ledger/edit.ts"
import { acceptFields, itemFields } from "../../core/ledger/fields.ts"
import { NewId, NewItem } from "../../core/ledger/new-items.ts"
import { previewFields } from "../../core/ledger/preview.ts"
import { keyWord } from "../../core/project/lookup.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { diffText, previewText } from "../../views/ledger-diff.ts"

export const itemFlags = { acceptance: ["acceptance", "criterion"] }

const mostItems = 1000
const printedItems = 20

const Input = Schema.Struct({
  ...itemFields,
  id: optional(NewId, "Its ID (default: the next in the ledger's pattern)"),
  items: optional(
    Schema.Array(NewItem).pipe(Schema.maxItems(mostItems)),
    "A whole plan. The other fields are defaults for its items"
  ),
  ledger: text("The ledger to add to, when there are several"),
  ...acceptFields
})

const Output = Schema.Struct({
  ...previewFields,
  /** In a preview, the items that accepting it would create. */
  created: Schema.Array(Schema.Struct({ external_key: Schema.String, title: Schema.String })),
  incomplete: Schema.Array(Schema.Struct({ external_key: Schema.String, lacks: Texts })),
  /** The first of them that depends on nothing. */
  suggested_work: Text
})

const render = (output: typeof Output.Type) => {
  if (!output.applied) return previewText(output)
  const { created, incomplete, suggested_work, preview } = output
  const without = (field: string) => {
    const keys = incomplete.filter(({ lacks }) => lacks.includes(field)).map(({ external_key }) => external_key)
    return keys.length > 0 && `No ${field.replace("_", " ")} yet: ${someOf(keys)}`
  }
  return lines(
    `Added ${plural(created.length, "planned item")} to ${preview.path}`,
    table(created.slice(0, printedItems).map(({ external_key, title }) => [external_key, clip(title)])),
    created.length > printedItems && `  … and ${created.length - printedItems} more`,
    ["goal", "acceptance", "next_action"].map(without),
    next(suggested_work === null ? "awr ready" : `awr start ${keyWord(suggested_work)}`)
  )
}

export const workCreate = defineOperation({
  name: "work create",
  description: "Add planned work to the ledger: one item, or a whole plan",
  cli: { flags: itemFlags, inputFile: { list: "items" }, example: createExample },
  input: Input,
  output: Output,
  handler: createWork,
  render
})

const EditInput = Schema.Struct({
  work: workKey,
  ...itemFields,
  activate: flag("Make a draft planned"),
  ...acceptFields
})

export const workEdit = defineOperation({
  name: "work edit",
  description: "Change a work item's fields. A list that is given replaces the old one",
  cli: { positionals: ["work"], flags: itemFlags, inputFile: {}, example: editExample },
  input: EditInput,
  output: Schema.Struct({
    ...previewFields,
    work: Schema.Struct({ external_key: Schema.String, title: Schema.String }),
    changed: Texts
  }),
  handler: editWork,
  render: (output) =>
    output.applied
      ? lines(
          `Changed ${shortKey(output.work.external_key)}`,
          diffText(output.preview),
          next(`awr work show ${keyWord(output.work.external_key)}`)
        )
      : previewText(output)
})
