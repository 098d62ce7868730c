// The names that a field goes by, and which of them a record uses.
import { isDeepStrictEqual } from "node:util"
import { memoized } from "../../../services/domain/memo.ts"
import type { SourceOptions } from "../../../services/domain/sources/manifest.ts"
import { entriesOf, type Entry, entryNamed, faultAt, isNull, type Node, take } from "./syntax/tree.ts"
import { readWord, sentenceOf } from "./syntax/values.ts"

const aliases = {
  id: ["external_key"],
  title: [],
  status: [],
  kind: [],
  owner: [],
  priority: [],
  milestone: [],
  parent: [],
  summary: [],
  next_action: [],
  blocker: [],
  acceptance: [],
  tags: [],
  paths: ["deliverables"],
  goal: ["goals"],
  required: ["required_for_v1"],
  score: [],
  archived: [],
  depends_on: ["dependencies"],
  evidence: [],
  evidence_level: [],
  ordinary_completion: []
} as const

export type Field = keyof typeof aliases

/** What other tools call a field. These yield to the names above and never cause a fault. */
const lookalikes: Partial<Record<Field, ReadonlyArray<string>>> = {
  id: ["key", "task_id", "story_id", "feature_id", "ticket_id", "issue_id", "taskId", "编号"],
  title: ["name", "task", "subject", "label", "title_en", "name_en", "label_en", "标题", "名称"],
  status: ["state", "状态"],
  parent: ["parent_id", "parentId", "epic", "epic_id"],
  priority: ["优先级"],
  kind: ["type"],
  owner: ["assignee"],
  summary: ["description", "body", "details", "notes", "spec", "描述"],
  acceptance: [
    "acceptance_criteria",
    "acceptanceCriteria",
    "definition_of_done",
    "success_criteria",
    "done_when",
    "criteria",
    "verification_steps",
    "test_steps",
    "steps",
    "验收标准"
  ],
  tags: ["labels"],
  depends_on: ["blocked_by", "deps", "dependsOn", "depends", "blockedBy", "依赖"]
}

const listFields: ReadonlySet<Field> = new Set(["acceptance", "tags", "depends_on"])

export interface Naming {
  /** The ledger is not in AWR's own layout, so other tools' habits are accepted. */
  readonly foreign: boolean
  /** Preferred name first. */
  readonly namesOf: (field: Field) => ReadonlyArray<string>
  /** The entries that state the field: several when aliases stand side by side. */
  readonly find: (record: Node, field: Field) => ReadonlyArray<Entry>
}

export const entriesNamed = (record: Node, names: ReadonlyArray<string>): ReadonlyArray<Entry> =>
  names.flatMap((name) => entryNamed(record, name) ?? [])

/** To-do lists often have `done: true` in place of a status, and feature lists `passes: true`. */
export const flagOf = (record: Node): Entry | undefined =>
  entriesNamed(record, ["done", "completed", "passes", "passing", "passed", "implemented"])[0]

export const statusFromFlag = (record: Node) => {
  const flag = flagOf(record)
  const word = flag?.value.kind === "scalar" ? (flag.value.text ?? "") : ""
  return /^(?:true|yes)$/i.test(word) ? "done" : /^(?:false|no)$/i.test(word) ? "not done" : null
}

const wordIn = (node: Node | undefined) => (node?.kind === "scalar" ? readWord(node) : null)

/** Lists that are made for an issue tracker carry the status as a label: `status:ready`. */
export const splitStatusLabel = (label: string) => {
  const [, lead, word] = /^((?:status|state) ?(?:::?|\/) ?)(.+)/i.exec(label) ?? []
  return lead === undefined || word === undefined ? undefined : { lead, word }
}

export const statusLabelOf = (record: Node) =>
  entriesNamed(record, ["labels", "tags"]).flatMap(({ value: list }) =>
    (list.kind === "list" ? [...entriesOf(list)] : []).flatMap((entry) => {
      const label = splitStatusLabel(wordIn(entry.value) ?? "")
      return label ? { ...label, list, entry } : []
    })
  )[0]

/** The status of a record that has no field for it. */
export const impliedStatus = (record: Node) => statusFromFlag(record) ?? statusLabelOf(record)?.word ?? null

const proseNames = ["text", "content", "summary", "feature", "story", "description", "desc"]
/** Where a list's records repeat a `feature` or a `story`, it names their group. */
const groupNamesIn = memoized((list: Node) => {
  const records = take(entriesOf(list), 20)
  return ["feature", "story"].filter((name) => {
    const words = records.flatMap(({ value }) => wordIn(entryNamed(value, name)?.value) ?? [])
    return new Set(words).size < words.length
  })
})

/** The entry whose first line serves as a title. `list` is the collection that holds the record. */
export const proseOf = (record: Node, list: Node): Entry | undefined => {
  const stated = entriesNamed(record, proseNames).filter(({ value }) => wordIn(value) !== null)
  const own = stated.length > 1 ? stated.find(({ key }) => !groupNamesIn(list).includes(key)) : undefined
  return own ?? stated[0]
}

export const titleFromProse = (record: Node, list: Node) =>
  wordIn(proseOf(record, list)?.value)?.split("\n", 1)[0]?.replace(/^#+ /, "")

const fitsField = (field: Field, value: Node) =>
  value.kind === "scalar" ||
  (value.kind === "list" &&
    listFields.has(field) &&
    value.parts.every(
      (part) =>
        "value" in part &&
        (part.value.kind === "scalar" || (field === "acceptance" && sentenceOf(part.value) !== undefined))
    ))

export const makeNaming = (options: SourceOptions, foreign: boolean): Naming => {
  const mapped: Partial<Record<Field, string>> = options.field_map ?? {}
  const taken = new Set(Object.values(mapped))
  const free = (names: ReadonlyArray<string>) => names.filter((name) => !taken.has(name))
  const known = new Map<Field, ReadonlyArray<string>>()

  const ownNames = (field: Field) => {
    const names = known.get(field) ?? [mapped[field] ?? [], free([field, ...aliases[field]])].flat()
    known.set(field, names)
    return names
  }
  const borrowedNames = (field: Field) => (foreign ? free(lookalikes[field] ?? []) : [])

  const find = (record: Node, field: Field) => {
    const found = entriesNamed(record, ownNames(field))
    const [first, second] = found
    if (first && second && first.key === mapped[field] && first.key !== field) {
      throw faultAt(
        second.value,
        "field_conflict",
        `This record has both "${second.key}" and "${first.key}", which field_map makes its ${field}.`,
        `Remove "${second.key}" from the record, or remove ${field} from field_map.`
      )
    }
    if (first || !foreign) return found
    return entriesNamed(record, borrowedNames(field))
      .filter(({ value }) => fitsField(field, value))
      .slice(0, 1)
  }

  return { foreign, find, namesOf: (field) => [...ownNames(field), ...borrowedNames(field)] }
}

/** The one value that the entries state. An empty alias says nothing. */
export const agreed = <A>(entries: ReadonlyArray<Entry>, read: (node: Node) => A): A | null => {
  const [first, ...others] = entries.filter(({ value }) => !isNull(value))
  if (first === undefined) return null
  const value = read(first.value)
  const rival = others.find((other) => !isDeepStrictEqual(read(other.value), value))
  if (rival === undefined) return value
  throw faultAt(
    rival.value,
    "alias_conflict",
    `${first.value.pointer} and ${rival.value.pointer} are two names for one field, and they disagree.`,
    `Keep one of "${first.key}" and "${rival.key}", or give both the same value.`
  )
}
