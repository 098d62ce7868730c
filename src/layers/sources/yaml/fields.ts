// The names that a field goes by, and which of them a record uses.
import { isDeepStrictEqual } from "node:util"
import type { SourceOptions } from "../../../services/domain/manifest.ts"
import { type Entry, entryNamed, faultAt, isNull, type Node } from "./tree.ts"
import { sentenceOf } from "./values.ts"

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
  id: ["key", "task_id"],
  title: ["name", "task", "subject"],
  status: ["state"],
  kind: ["type"],
  owner: ["assignee"],
  summary: ["description", "body"],
  acceptance: ["acceptance_criteria", "acceptanceCriteria", "definition_of_done"],
  tags: ["labels"],
  depends_on: ["blocked_by", "deps", "dependsOn", "depends", "blockedBy"]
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
