// The work items of a ledger's lists, and the key of each.
import { sha256 } from "../../../services/domain/hash.ts"
import { isGeneratedKey } from "../../../services/domain/planning/keys.ts"
import { escapeRegExp } from "../../../services/domain/text/wording.ts"
import { agreed, entriesNamed, titleFromProse } from "./fields.ts"
import { groupName, isListName, type Ledger, type Setting, type WorkList } from "./lists.ts"
import {
  entriesOf,
  type Entry,
  faultAt,
  isNull,
  type Node,
  type OnOddRecord,
  type PieceFilter,
  unlessOdd
} from "./syntax/tree.ts"
import { readWord, wrongType } from "./syntax/values.ts"

export interface YamlItem extends Setting {
  /** The key, before any `key_prefix`. */
  readonly id: string
  readonly entry: Entry
  /** A map of fields, the status in an ID-to-status map, or a bare title in a list. */
  readonly form: "record" | "status" | "title"
  readonly owner: Node
  readonly parent: string | null
  /** Its list numbers from 1 within the parent, so numbers in it mean siblings. */
  readonly numbered: boolean
  /** It is written somewhere else, and stands here through an alias. */
  readonly borrowed: boolean
}

export const requireCollection = (node: Node) => {
  if (node.kind !== "scalar" || isNull(node)) return
  throw wrongType(node, "a list or a map", 'Start each entry on its own line with "- id: ", or write [] for none.')
}

export const notARecord = (node: Node) =>
  wrongType(node, "a record", 'Write the entry as "- id: NAME", with its other fields on the lines below.')

export const missingId = (node: Node, name = "id") =>
  faultAt(node, "missing_id", `This entry has no ${name}.`, `Add "${name}:" with a name that no other entry has.`)

/** In a map the key is the ID, and an `id` field may only repeat it. */
export const idOf = (owner: Node, { key, value }: Entry, stated: string | null) => {
  if (owner.kind !== "map") return stated
  if (stated === null || stated === key.trim()) return key.trim() || null
  const message = `The entry "${key}" also has the id "${stated}".`
  throw faultAt(value, "alias_conflict", message, `Remove the id field, or make it "${key}".`)
}

const subtaskNames = ["subtasks", "sub_tasks", "children"]

export const nestedLists = (ledger: Ledger, record: Node) =>
  ledger.foreign
    ? [...entriesOf(record)].filter(({ key }) => subtaskNames.includes(key) || isListName(key))
    : entriesNamed(record, subtaskNames)

interface Walk {
  readonly wanted?: PieceFilter | undefined
  readonly onOdd?: OnOddRecord | undefined
}

type List = Omit<WorkList, "holder">

const itemAt = (ledger: Ledger, list: List, entry: Entry, outer: YamlItem | undefined): YamlItem | undefined => {
  const { node: owner, section, milestone, status } = list
  const { value } = entry
  const lenient = ledger.foreign || outer !== undefined
  const form = value.kind === "map" ? "record" : owner.kind === "map" ? "status" : "title"
  const stated = idOf(owner, entry, agreed(ledger.find(value, "id"), readWord))
  const inEpic = list.epics !== undefined && outer?.parent === null
  // Inside an item, only records are work: the rest are its notes and steps.
  const isNote = form !== "record" || (stated === null && ledger.find(value, "title").length === 0)
  if (outer && isNote && !inEpic) return undefined
  if (value.kind === "list" || (form === "title" && !lenient)) throw notARecord(value)
  const numbered = outer !== undefined && /^\d+$/.test(stated ?? "") && (!inEpic || list.epics === "numbered_within")
  const id = numbered
    ? `${outer.id}.${stated}`
    : (stated ?? (lenient ? idFromTitle(ledger, value, owner, inEpic ? section : (outer?.id ?? section)) : null))
  if (id === null) throw missingId(value, ledger.namesOf("id")[0])
  const borrowed = outer?.borrowed === true || owner.aliased || value.aliased || entry.merged
  return { id, entry, form, owner, parent: outer?.id ?? null, numbered, borrowed, section, milestone, status }
}

function* itemsIn(ledger: Ledger, list: List, outer: YamlItem | undefined, walk: Walk): Generator<YamlItem> {
  const { node: owner } = list
  requireCollection(owner)
  for (const entry of entriesOf(owner, walk.wanted)) {
    const { key, value } = entry
    if (key === "<<" || (owner.kind === "list" && isNull(value))) continue
    if (ledger.foreign && owner.kind === "map" && value.kind === "list") {
      const setting = ledger.statusOf(key) === "unknown" ? { section: key } : { status: key }
      yield* itemsIn(ledger, { ...list, ...setting, node: value }, outer, walk)
      continue
    }
    const item = unlessOdd(() => itemAt(ledger, list, entry, outer), walk.onOdd)
    if (item === undefined) continue
    yield item
    const section = (list.epics && !outer ? groupName(value) : undefined) ?? list.section
    for (const { value: nested } of nestedLists(ledger, value)) {
      if (nested.kind !== "list") continue
      yield* itemsIn(ledger, { ...list, section, status: null, node: nested }, item, walk)
    }
  }
}

/** A description is too long to type, so it gives a generated key, as a checkbox's title does. */
export const idFromProse = (title: string) => `md-${sha256(title)}`

const idFromTitle = (ledger: Ledger, value: Node, owner: Node, group: string | null) => {
  const title = value.kind === "scalar" ? readWord(value) : agreed(ledger.find(value, "title"), readWord)
  if (title !== null) return group === null ? title : `${group}/${title}`
  const prose = titleFromProse(value, owner)
  return prose === undefined ? null : idFromProse(prose)
}

export function* itemsOf(ledger: Ledger, walk: Walk = {}): Generator<YamlItem> {
  for (const list of ledger.lists(walk.wanted)) yield* itemsIn(ledger, list, undefined, walk)
}

const search = (ledger: Ledger, id: string, wanted: PieceFilter) => {
  const found: Array<YamlItem> = []
  for (const item of itemsOf(ledger, { wanted })) if (item.id === id) found.push(item)
  return found
}

/** Every item with this ID, parsing only pieces that could hold one. */
export const itemsWithId = (ledger: Ledger, id: string): ReadonlyArray<YamlItem> => {
  if (isGeneratedKey(id)) return search(ledger, id, () => true)
  const names = ledger.namesOf("id").map(escapeRegExp).join("|")
  const written = escapeRegExp(id)
  const declared = new RegExp(`(?:${names})["']?:\\s*["']?${written}(?![\\w-])|(?<![\\w-])${written}["']?:`)
  const plainly = search(ledger, id, (text) => declared.test(text))
  if (plainly.length > 0) return plainly
  // An ID may also be escaped, folded or made from a title, but its last word still shows.
  const lastWord = id.split(/[^\w-]+/).findLast((word) => word !== "") ?? ""
  const mentioned = new RegExp(`(?<![\\w-])${lastWord}(?![\\w-])|\\\\[xuU\\r\\n]|(?:${names}):\\s+\\*|- \\*`)
  return search(ledger, id, (text) => mentioned.test(text))
}
