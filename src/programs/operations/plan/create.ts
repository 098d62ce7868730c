import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { Text, Texts } from "../../../services/domain/facts.ts"
import { lacking } from "../../../services/domain/planning/changes.ts"
import { clip, plural, someOf } from "../../../services/domain/wording.ts"
import { optional, text } from "../fields.ts"
import { keyWord } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { lines, next, table } from "../text.ts"
import { acceptFields, itemFields, itemFlags } from "./fields.ts"
import { chooseLedger } from "./ledger.ts"
import { appendItems, Id, NewItem } from "./new-items.ts"
import { previewFields, previewOrApply, previewText } from "./preview.ts"

const mostItems = 1000
const printedItems = 20
const example = 'awr work create --title "Add search" --acceptance "A title is found" --accept'

const Input = Schema.Struct({
  ...itemFields,
  id: optional(Id, "Its ID (default: the next in the ledger's pattern)"),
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

const itemsOf = Effect.fnUntraced(function* (input: typeof Input.Type) {
  const refuse = (message: string) => new InvalidInput({ message, hint: `For example: ${example}` })
  const shared = Struct.pick(input, "id", ...Struct.keys(itemFields))
  const isNamed = ({ id, title }: NewItem) => id !== undefined || title !== undefined
  if (input.items === undefined) {
    return isNamed(shared) ? [shared] : yield* refuse("New work needs --title, or a JSON list of items in --input.")
  }
  if (isNamed(shared)) return yield* refuse("--title and --id name one item, so they do not go with a list.")
  if (input.items.length === 0) return yield* refuse("The list of items is empty.")
  const nameless = input.items.findIndex((item) => !isNamed(item))
  if (nameless >= 0) return yield* refuse(`Item ${nameless + 1} of the list has no title.`)
  return input.items.map((item): NewItem => ({ ...shared, ...item }))
})

export const createWork = Effect.fnUntraced(function* (input: typeof Input.Type) {
  const items = yield* itemsOf(input)
  const output: typeof Output.Type = yield* previewOrApply("create", input, (snapshot) =>
    Effect.gen(function* () {
      const { entries, edit, patch } = yield* appendItems(snapshot, yield* chooseLedger(snapshot, input.ledger), items)
      const result = {
        created: entries.map(({ key, title }) => ({ external_key: key, title })),
        incomplete: entries
          .map(({ key, fields }) => ({ external_key: key, lacks: lacking(fields) }))
          .filter(({ lacks }) => lacks.length > 0),
        suggested_work: entries.find(({ fields }) => !fields.depends_on?.length)?.key ?? null
      }
      const events = entries.map(({ key, title }) => ({
        event_type: "work.created",
        summary: `Created ${key}: ${clip(title, 200)}`,
        work: key
      }))
      return { result, edit, patch, events }
    })
  )
  return output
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
  cli: { flags: itemFlags, inputFile: { list: "items" }, example },
  input: Input,
  output: Output,
  handler: createWork,
  render
})
