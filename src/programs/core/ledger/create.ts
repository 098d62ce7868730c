import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { WorkKey } from "../../../services/domain/ids.ts"
import { lacking } from "../../../services/domain/planning/changes.ts"
import { clip } from "../../../services/domain/text/wording.ts"
import { type AcceptInput, itemFields, type ItemInput } from "./fields.ts"
import { chooseLedger } from "./keys.ts"
import { appendItems, type NewItem } from "./new-items.ts"
import { previewOrApply } from "./preview.ts"

type CreateRequest = Omit<NewItem, "depends_on"> &
  ItemInput &
  AcceptInput & { readonly items?: ReadonlyArray<NewItem>; readonly ledger?: string }
export const createExample = 'awr work create --title "Add search" --acceptance "A title is found" --accept'

const itemsOf = Effect.fnUntraced(function* (input: CreateRequest) {
  const refuse = (message: string) => new InvalidInput({ message, hint: `For example: ${createExample}` })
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

export const createWork = Effect.fnUntraced(function* (input: CreateRequest) {
  const items = yield* itemsOf(input)
  return yield* previewOrApply("create", input, (snapshot) =>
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
        event_type: "work.created" as const,
        summary: `Created ${key}: ${clip(title, 200)}`,
        work: WorkKey.make(key)
      }))
      return { result, edit, patch, events }
    })
  )
})
