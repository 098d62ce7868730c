import * as Schema from "effect/Schema"
import { flag, optional, text, workKey } from "../../../services/domain/fields.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { createExample, createWork, mostNewItems } from "../../core/ledger/create.ts"
import { editExample, editWork } from "../../core/ledger/edit.ts"
import { acceptFields, itemFields } from "../../core/ledger/fields.ts"
import { NewId, NewItem } from "../../core/ledger/new-items.ts"
import { previewFields } from "../../core/ledger/preview.ts"
import { keyWord } from "../../core/project/lookup.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { CreatedWork, diffText, previewText, renderCreated } from "../../views/ledger-changes.ts"

export const itemFlags = { acceptance: ["acceptance", "criterion"], tags: "tag" }

const Input = Schema.Struct({
  ...itemFields,
  id: optional(NewId, "Its ID (default: the next in the ledger's pattern)"),
  parent: text("The work that it is a part of"),
  items: optional(
    Schema.Array(NewItem).pipe(Schema.maxItems(mostNewItems)),
    "A whole plan. The other fields are defaults for its items"
  ),
  ledger: text("The ledger to add to, when there are several"),
  ...acceptFields
})

export const workCreate = defineOperation({
  name: "work create",
  description: "Add planned work to the ledger: one item, or a whole plan",
  cli: { flags: itemFlags, inputFile: { list: "items" }, example: createExample },
  input: Input,
  output: CreatedWork,
  handler: createWork,
  render: renderCreated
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
