// From the items that were asked for to the entries that a ledger gains.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { InvalidInput, MutationUnsupported } from "../../../services/domain/errors.ts"
import { optional, upTo, Words } from "../../../services/domain/fields.ts"
import { repeatedCriterion } from "../../../services/domain/planning/changes.ts"
import { idFromTitle, idIn, keyIn } from "../../../services/domain/planning/keys.ts"
import type { NewWork, WorkChanges } from "../../../services/domain/planning/ledger-edit.ts"
import { goalKeys, listedKey, soleOpenGoal } from "../../../services/domain/planning/links.ts"
import type { Source } from "../../../services/domain/sources/manifest.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { keyWord } from "../project/lookup.ts"
import type { Snapshot } from "../project/snapshot.ts"
import { existingKey, keyByName, requireNoCycle } from "./dependencies.ts"
import { itemFields, listOf, oneOrMore, plainChanges } from "./fields.ts"
import { nextKeys, requireUnused, sampleOf } from "./keys.ts"

export const NewId = upTo(256).pipe(Schema.filter((id) => !/\p{Cc}/u.test(id) || "must be one line of text"))

export const NewItem = Schema.Struct({
  id: optional(Schema.Union(NewId, Schema.Number), "Its ID (default: the next in the ledger's pattern)"),
  ...itemFields,
  parent: optional(Schema.Union(Words, Schema.Number), "The work that it is a part of, named as in depends_on"),
  depends_on: optional(
    oneOrMore(Schema.Union(Words, Schema.Number)),
    "Work that must be completed first: a key, or the id, title or 1-based position of an item in this list"
  )
})
export type NewItem = typeof NewItem.Type

export interface NewEntry extends NewWork {
  readonly title: string
}

const idOf = ({ id }: NewItem) => (id === undefined ? undefined : String(id).trim())

const withKeys = Effect.fnUntraced(function* (snapshot: Snapshot, ledger: Source, items: ReadonlyArray<NewItem>) {
  const chosen = items.flatMap((item) => idOf(item) ?? []).map((id) => keyIn(ledger, id))
  yield* requireUnused(chosen)
  const sample = yield* sampleOf(snapshot, ledger)
  const made = (yield* nextKeys(ledger, sample, chosen, items.length - chosen.length)).values()
  return items.map((item) => {
    const id = idOf(item)
    const key = id === undefined ? (made.next().value ?? "") : keyIn(ledger, id)
    return { item, id, key, title: item.title?.trim() ?? idIn(ledger, key) }
  })
})

/** A parent waits for its parts, so a part that waited for its parent would never be ready. */
const refuseBadParent = Effect.fnUntraced(function* (entry: NewEntry, entries: ReadonlyArray<NewEntry>) {
  const { parent, depends_on = [] } = entry.fields
  if (parent === undefined) return
  const refuse = (problem: string, hint: string) =>
    new InvalidInput({ message: `"${entry.title}" ${problem}. Nothing was written.`, hint })
  if (depends_on.includes(parent))
    return yield* refuse("cannot wait for the work that it is a part of", "Leave out one of the two.")
  if (entries.findIndex(({ key }) => key === parent) >= entries.indexOf(entry))
    return yield* refuse("comes before its parent", "List the parent first.")
  const [work] = yield* (yield* SourceIndex).work({ keys: [parent] })
  if (work?.queue === "closed")
    return yield* refuse(
      `would be a part of ${shortKey(parent)}, which is closed`,
      `Reopen that first: awr work reopen ${keyWord(parent)}`
    )
})

const entriesOf = Effect.fnUntraced(function* (snapshot: Snapshot, ledger: Source, items: ReadonlyArray<NewItem>) {
  const list = yield* withKeys(snapshot, ledger, items)
  const goals = yield* (yield* SourceIndex).facts("goal")
  const keysOfGoals = goalKeys(goals)
  // Only AWR's own format has a place in every item for its goal.
  const usualGoals = ledger.adapter === "yaml-ledger-v1" ? (listOf(soleOpenGoal(goals, snapshot.sources)) ?? []) : []
  const dependency = Effect.fnUntraced(function* (reference: string | number) {
    const name = String(reference).trim()
    const existing = yield* existingKey(ledger, name)
    return (yield* listedKey(list, reference, existing !== undefined)) ?? existing ?? (yield* keyByName(name))
  })

  const entries: Array<NewEntry> = []
  for (const { item, id, key, title } of list) {
    const plain = plainChanges(item)
    yield* repeatedCriterion(`"${title}"`, plain.acceptance) ?? Effect.void
    const fields: WorkChanges = {
      ...plain,
      ...(ledger.adapter !== "yaml-ledger-v1" && { title }),
      status: "planned",
      parent: item.parent === undefined ? undefined : yield* dependency(item.parent),
      goals: yield* keysOfGoals(listOf(item.goal) ?? usualGoals),
      depends_on: [...new Set(yield* Effect.forEach(listOf<string | number>(item.depends_on) ?? [], dependency))]
    }
    entries.push({ key, title, fields, isChosen: id !== undefined })
  }
  yield* requireNoCycle(new Map(entries.map(({ key, fields }) => [key, fields.depends_on ?? []])))
  for (const entry of entries) yield* refuseBadParent(entry, entries)
  return entries
})

const append = Effect.fnUntraced(function* (ledger: Source, entries: ReadonlyArray<NewEntry>) {
  const edit = { _tag: "Append", items: entries.map(({ title, ...item }) => item) } as const
  const patch = yield* (yield* SourceIndex).patch(ledger, edit)
  return { entries: entries.map((entry, at) => ({ ...entry, key: patch.keys[at] ?? entry.key })), edit, patch }
})

/** In a map of ID to status an item is only its name, so a title becomes the ID and the usual goal is left out. */
const appendNames = Effect.fnUntraced(function* (
  ledger: Source,
  items: ReadonlyArray<NewItem>,
  refusal: MutationUnsupported
) {
  if (items.some((item) => Object.values(item).filter((value) => value !== undefined).length > 1)) {
    const hint = "Give only --id or only --title, or add the item to the file yourself as a map with its fields."
    return yield* new MutationUnsupported({ message: refusal.message, hint, details: refusal.details })
  }
  const entries = items.map((item): NewEntry => {
    const title = idOf(item) ?? idFromTitle(item.title ?? "")
    return { key: keyIn(ledger, title), title, fields: { status: "planned" } }
  })
  yield* requireUnused(entries.map(({ key }) => key))
  return yield* append(ledger, entries)
})

export const appendItems = Effect.fnUntraced(function* (
  snapshot: Snapshot,
  ledger: Source,
  items: ReadonlyArray<NewItem>
) {
  return yield* Effect.catchTag(
    append(ledger, yield* entriesOf(snapshot, ledger, items)),
    "MutationUnsupported",
    (refusal) => (refusal.takesOnlyStatus ? appendNames(ledger, items, refusal) : Effect.fail(refusal))
  )
})
