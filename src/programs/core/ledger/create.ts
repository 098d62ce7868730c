import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { decodeInput, describeMismatch, parseJson } from "../../../services/domain/decode.ts"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { WorkKey } from "../../../services/domain/ids.ts"
import type { EventDraft } from "../../../services/domain/journal/events.ts"
import { lacking } from "../../../services/domain/planning/changes.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { clip } from "../../../services/domain/text/wording.ts"
import { type Snapshot, takeSnapshot } from "../project/snapshot.ts"
import { type CallerInput, identify } from "../sessions/caller.ts"
import { existingKey, keyByName } from "./dependencies.ts"
import { type AcceptInput, itemFields, type ItemInput, listOf } from "./fields.ts"
import { chooseLedger, listIn } from "./keys.ts"
import { appendItems, NewItem } from "./new-items.ts"
import { previewOrApply } from "./preview.ts"

type CreateRequest = Omit<NewItem, "depends_on"> &
  ItemInput &
  AcceptInput & { readonly items?: ReadonlyArray<NewItem>; readonly ledger?: string }
export const createExample = 'awr work create --title "Add search" --acceptance "A title is found" --accept'

const itemsOf = Effect.fnUntraced(function* (input: CreateRequest) {
  const refuse = (message: string) => new InvalidInput({ message, hint: `For example: ${createExample}` })
  const shared = Struct.pick(input, "id", "parent", ...Struct.keys(itemFields))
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

/** A part goes into its parent's own list. */
const ledgerOfParent = Effect.fnUntraced(function* ({ project }: Snapshot, [first]: ReadonlyArray<NewItem>) {
  if (typeof first?.parent !== "string") return undefined
  const key = (yield* existingKey(undefined, first.parent)) ?? (yield* keyByName(first.parent))
  const [parent] = yield* (yield* SourceIndex).work({ keys: [key] })
  const ledger = project.sources.find(({ id }) => id === parent?.source_ref.source_id)
  return parent && ledger && listIn(ledger, parent.source_ref.path)
})

export const createWork = Effect.fnUntraced(function* (input: CreateRequest) {
  const items = yield* itemsOf(input)
  return yield* previewOrApply("create", input, (snapshot) =>
    Effect.gen(function* () {
      const journal = yield* Journal
      const ledger = (yield* ledgerOfParent(snapshot, items)) ?? (yield* chooseLedger(snapshot, input.ledger))
      const { entries, edit, patch } = yield* appendItems(snapshot, ledger, items)
      const found_during = (yield* identify(input)).session?.work ?? null
      const result = {
        created: entries.map(({ key, title }) => ({ external_key: key, title })),
        incomplete: entries
          .map(({ key, fields }) => ({ external_key: key, lacks: lacking(fields) }))
          .filter(({ lacks }) => lacks.length > 0),
        suggested_work:
          entries.find(
            ({ fields }, at) =>
              !fields.depends_on?.length && !edit.items.some((part) => part.fields.parent === edit.items[at]?.key)
          )?.key ?? null,
        renamed: patch.renamed,
        found_during
      }
      const events = yield* Effect.forEach(entries, ({ key, title }) =>
        // Until the new item is followed, its key may still lead to a task that had it before.
        Effect.map(journal.count("session", { work: WorkKey.make(key) }), (earlier): EventDraft => ({
          event_type: "work.created",
          summary: `Created ${shortKey(key)}: ${clip(title, 200)}${found_during ? ` (found during ${shortKey(found_during)})` : ""}`,
          work: earlier > 0 ? null : WorkKey.make(key),
          payload: found_during ? { found_during } : {}
        }))
      )
      return { result, edit, patch, events }
    })
  )
})

const PlanJson = Schema.Union(Schema.Array(NewItem), Schema.Struct({ items: Schema.Array(NewItem) }))

/** A plan's own IDs are kept, unless they are only numbering or the project uses one of them. */
const itemsOfPlan = Effect.fnUntraced(function* (text: string) {
  const index = yield* SourceIndex
  if (/^\s*(?:\{|\[\s*[{\]])/.test(text)) {
    const plan = yield* Either.mapLeft(
      decodeInput(PlanJson, yield* parseJson("The plan", text)),
      (mismatch) =>
        new InvalidInput({
          message: `In the plan, ${describeMismatch(mismatch)}.`,
          hint: 'A JSON plan is a list such as [{"title": "Add tax", "acceptance": ["It is 7%"]}].'
        })
    )
    return "items" in plan ? plan.items : plan
  }
  const planned = yield* index.readPlan("The plan", text)
  yield* takeSnapshot()
  const labels = planned.flatMap(({ label }) => label ?? [])
  const used = yield* Effect.forEach(labels, (spelledId) => index.countWork({ spelledId }))
  const keepsIds = labels.every((label) => /^[A-Z][\w.-]*$/.test(label)) && used.every((count) => count === 0)
  return planned.map(({ label, ...item }): NewItem => ({ ...item, id: keepsIds ? label : undefined }))
})

interface AddRequest extends CallerInput, Pick<CreateRequest, "title" | "priority" | "ledger" | "request_key"> {
  readonly criteria?: ReadonlyArray<string>
  readonly after?: ReadonlyArray<string>
  readonly parent?: string
  readonly tags?: ReadonlyArray<string>
  /** Markdown or JSON. */
  readonly plan?: string
}

/** Files one item or a whole plan at once. What is given beside a plan goes to each of its items, or to its outermost. */
export const addWork = Effect.fnUntraced(function* ({
  title,
  plan,
  criteria = [],
  after = [],
  parent,
  priority,
  tags = [],
  ...input
}: AddRequest) {
  const listed: ReadonlyArray<NewItem> = plan === undefined ? [{ title }] : yield* itemsOfPlan(plan)
  if (listed.length > mostNewItems)
    return yield* new InvalidInput({
      message: `A plan takes at most ${mostNewItems} items.`,
      hint: "File it in parts."
    })
  const joined = <A extends string | number>(own: A | ReadonlyArray<A> | undefined, given: ReadonlyArray<A>) => {
    const all = [...new Set([...(listOf(own) ?? []), ...given])]
    return all.length > 0 ? all : undefined
  }
  const items = listed.map((item): NewItem => ({
    ...item,
    acceptance: joined(item.acceptance, criteria),
    depends_on: joined(item.depends_on, item.parent === undefined ? after : []),
    tags: joined(item.tags, tags),
    parent: item.parent ?? parent,
    priority: item.priority ?? priority
  }))
  return yield* createWork({ ...input, items, accept: true })
})

export const mostNewItems = 1000
