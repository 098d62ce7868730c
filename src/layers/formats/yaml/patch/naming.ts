// How records are titled and keyed, also those that have no title field or no ID.
import { idIn } from "../../../../services/domain/planning/keys.ts"
import type { WorkChanges } from "../../../../services/domain/planning/ledger-edit.ts"
import { agreed, proseOf } from "../fields.ts"
import { idFromProse, itemsWithId, type YamlItem } from "../items.ts"
import type { Ledger } from "../lists.ts"
import { type Entry, faultAt, type Node } from "../syntax/tree.ts"
import { readText, readWord } from "../syntax/values.ts"
import type { PatchedLedger } from "./patched-ledger.ts"

export const duplicate = (node: Node, id: string) =>
  faultAt(node, "duplicate_id", `The ID "${id}" is already used in this ledger.`, "Give each item an ID of its own.")

/** This file's own items are named without the prefix that reading gives them. `added` has the IDs of new items. */
export const localChanges = (ledger: Ledger, changes: WorkChanges, added: ReadonlyMap<string, string>): WorkChanges => {
  const local = (key: string) => {
    const id = idIn(ledger, key)
    return added.get(id) ?? (id !== key && itemsWithId(ledger, id).length > 0 ? id : key)
  }
  return { ...changes, depends_on: changes.depends_on?.map(local), parent: changes.parent && local(changes.parent) }
}

const statedTitle = (ledger: Ledger, { entry }: YamlItem) => agreed(ledger.find(entry.value, "title"), readWord)

/** The entry, such as `description`, in whose first line the item's title is written. */
export const titleProseOf = (ledger: PatchedLedger, item: YamlItem) => {
  const record = item.entry.value
  // A YAML record with an ID and a status field is like AWR's own, and gains a title field instead.
  const isLikeOwn = !ledger.isJson && !hasNoId(ledger, item) && ledger.find(record, "status").length > 0
  return ledger.foreign && !isLikeOwn && statedTitle(ledger, item) === null ? proseOf(record, item.owner) : undefined
}

export const isSummaryToo = (ledger: Ledger, item: YamlItem, prose: Entry | undefined) =>
  prose !== undefined && ledger.find(item.entry.value, "summary").includes(prose)

export const retitled = (prose: Entry, title: string) =>
  (readText(prose.value) ?? "").replace(/^(\s*(?:#+ )?)[^\n]*/, (_, lead: string) => lead + title)

export const hasNoId = (ledger: Ledger, { form, owner, entry }: YamlItem) =>
  form === "record" && owner.kind === "list" && agreed(ledger.find(entry.value, "id"), readWord) === null

/** The key of an item with this title that stands beside `model` and, like it, has no ID. */
export const idBeside = (ledger: Ledger, model: YamlItem, title: string) => {
  const own = statedTitle(ledger, model)
  return own === null ? idFromProse(title) : model.id.slice(0, -own.length) + title
}
