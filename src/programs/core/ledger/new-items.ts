// From the items that were asked for to the entries that a ledger gains.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { MutationUnsupported } from "../../../services/domain/errors.ts"
import { optional, upTo, Words } from "../../../services/domain/fields.ts"
import { addByHand } from "../../../services/domain/planning/by-hand.ts"
import { repeatedCriterion } from "../../../services/domain/planning/changes.ts"
import { idFromTitle, idIn, keyIn } from "../../../services/domain/planning/keys.ts"
import type { WorkChanges } from "../../../services/domain/planning/ledger-edit.ts"
import { goalKeys, listedKey, soleOpenGoal } from "../../../services/domain/planning/links.ts"
import { isWritable, type Source } from "../../../services/domain/sources/manifest.ts"
import type { Snapshot } from "../project/snapshot.ts"
import { existingKey, keyByName, requireNoCycle } from "./dependencies.ts"
import { itemFields, listOf, oneOrMore, plainChanges } from "./fields.ts"
import { modelOf, nextKeys, requireUnused, sampleOf } from "./keys.ts"

export const NewId = upTo(256).pipe(Schema.filter((id) => !/\p{Cc}/u.test(id) || "must be one line of text"))

export const NewItem = Schema.Struct({
  id: optional(Schema.Union(NewId, Schema.Number), "Its ID (default: the next in the ledger's pattern)"),
  ...itemFields,
  depends_on: optional(
    oneOrMore(Schema.Union(Words, Schema.Number)),
    "Work that must be completed first: a key, or the id, title or 1-based position of an item in this list"
  )
})
export type NewItem = typeof NewItem.Type

export interface NewEntry {
  readonly key: string
  readonly title: string
  readonly fields: WorkChanges
}

const idOf = ({ id }: NewItem) => (id === undefined ? undefined : String(id).trim())

const withKeys = Effect.fnUntraced(function* (snapshot: Snapshot, ledger: Source, items: ReadonlyArray<NewItem>) {
  const chosen = items.flatMap((item) => idOf(item) ?? []).map((id) => keyIn(ledger, id))
  yield* requireUnused(chosen)
  const sample = yield* sampleOf(snapshot, ledger)
  const made = (yield* nextKeys(ledger, sample, chosen, items.length - chosen.length)).values()
  const list = items.map((item) => {
    const id = idOf(item)
    const key = id === undefined ? (made.next().value ?? "") : keyIn(ledger, id)
    return { item, id, key, title: item.title?.trim() ?? idIn(ledger, key) }
  })
  if (isWritable(ledger)) return list
  const lines = list.map(({ key, title }) => ({ id: idIn(ledger, key), title }))
  return yield* addByHand(ledger.path, yield* modelOf(ledger, sample), lines)
})

const entriesOf = Effect.fnUntraced(function* (snapshot: Snapshot, ledger: Source, items: ReadonlyArray<NewItem>) {
  const list = yield* withKeys(snapshot, ledger, items)
  const goals = yield* (yield* SourceIndex).facts("goal")
  const keysOfGoals = goalKeys(goals)
  const usualGoals = listOf(soleOpenGoal(goals, snapshot.sources)) ?? []
  const dependency = Effect.fnUntraced(function* (reference: string | number) {
    const name = String(reference).trim()
    const existing = yield* existingKey(ledger, name)
    return (yield* listedKey(list, reference, existing !== undefined)) ?? existing ?? (yield* keyByName(name))
  })

  const entries: Array<NewEntry> = []
  for (const { item, key, title } of list) {
    const plain = plainChanges(item)
    yield* repeatedCriterion(`"${title}"`, plain.acceptance) ?? Effect.void
    const fields: WorkChanges = {
      ...plain,
      status: "planned",
      goals: yield* keysOfGoals(listOf(item.goal) ?? usualGoals),
      depends_on: [...new Set(yield* Effect.forEach(listOf<string | number>(item.depends_on) ?? [], dependency))]
    }
    entries.push({ key, title, fields })
  }
  yield* requireNoCycle(new Map(entries.map(({ key, fields }) => [key, fields.depends_on ?? []])))
  return entries
})

const append = Effect.fnUntraced(function* (ledger: Source, entries: ReadonlyArray<NewEntry>) {
  const edit = { _tag: "Append", items: entries.map(({ key, fields }) => ({ key, fields })) } as const
  return { entries, edit, patch: yield* (yield* SourceIndex).patch(ledger, edit) }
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
