// Requested changes, set against what an item says and turned into the values to write.
import { isDeepStrictEqual } from "node:util"
import type { WorkChanges } from "../../../../services/domain/planning/ledger-edit.ts"
import { unstatedWork, type WorkFact } from "../../../../services/domain/sources/facts.ts"
import type { Field } from "../fields.ts"
import { entryNamed } from "../syntax/tree.ts"
import type { Habits } from "./habits.ts"
import { Inline } from "./render.ts"

export type Change = keyof WorkChanges
export type ListChange = "acceptance" | "goals" | "depends_on" | "tags"
export type Work = Omit<WorkFact, "place">

/** In the order that a new item lists them. */
const changeOrder = [
  "title",
  "status",
  "kind",
  "priority",
  "milestone",
  "parent",
  "tags",
  "goals",
  "summary",
  "depends_on",
  "acceptance",
  "next_action",
  "blocker",
  "add_evidence",
  "evidence_level",
  "ordinary_completion"
] as const satisfies ReadonlyArray<Change>

export const fieldOf = (change: Change): Field =>
  change === "goals" ? "goal" : change === "add_evidence" ? "evidence" : change

export const isListChange = (change: Change): change is ListChange =>
  ["acceptance", "goals", "depends_on", "tags"].includes(change)

const isStated = (text: string) => text.trim() !== ""

const isSatisfied = (work: Work, changes: WorkChanges, change: Change) => {
  if (change === "add_evidence") return newEvidence(work, changes).length === 0
  const wanted = changes[change]
  if (wanted === undefined) return true
  if (change === "ordinary_completion") return isDeepStrictEqual(work[change], JSON.parse(JSON.stringify(wanted)))
  const present = change === "depends_on" ? work.depends_on.map(({ key }) => key) : work[change]
  if (Array.isArray(wanted)) return isDeepStrictEqual(present, wanted.filter(isStated))
  const unset = change === "title" ? work.external_key : null
  return present === (typeof wanted === "string" && isStated(wanted) ? wanted : unset)
}

export const newEvidence = (work: Pick<Work, "evidence">, changes: WorkChanges) =>
  [...new Set(changes.add_evidence?.map((locator) => locator.trim()))].filter(
    (locator) => locator !== "" && !work.evidence.some((known) => known.locator === locator)
  )

/** What an item says when it has nothing but its ID. */
export const blankWork = (id: string): Work => ({ ...unstatedWork, external_key: id, title: id, status: "unknown" })

/** The changes that the item does not say yet. */
export const outstanding = (work: Work, changes: WorkChanges): ReadonlyArray<Change> =>
  changeOrder.filter((change) => !isSatisfied(work, changes, change))

/** The first field that differs though nothing asked it to. */
export const strayChange = (before: Work, after: Work, made: ReadonlyArray<Change>) => {
  const expected = new Set<string>(made.flatMap((change) => [change, fieldOf(change)]))
  if (expected.has("status")) expected.add("raw_status")
  const later = new Map(Object.entries(after))
  return Object.entries(before).find(
    ([name, value]) => !expected.has(name) && !isDeepStrictEqual(value, later.get(name))
  )?.[0]
}

/** The members of a list field, as they are to be written. */
export const membersFor = (habits: Habits, changes: WorkChanges, change: ListChange) =>
  (changes[change] ?? [])
    .filter(isStated)
    .map((text) => (change === "depends_on" ? habits.asWritten("id", text) : text))

/** The value to write where the item has none. */
export const valueFor = (habits: Habits, changes: WorkChanges, change: Change): unknown => {
  const example = habits.example(fieldOf(change))
  switch (change) {
    case "status":
      return changes.status && habits.statusWord(changes.status)
    case "priority":
      return changes.priority && habits.asWritten("priority", changes.priority)
    case "parent":
      return changes.parent && habits.asWritten("id", changes.parent)
    case "add_evidence":
      return newEvidence({ evidence: [] }, changes)
    case "acceptance":
    case "goals":
    case "tags":
    case "depends_on": {
      const members = membersFor(habits, changes, change)
      const list = example?.value.kind === "list" ? example.value : undefined
      if (change === "goals" && members.length === 1 && !list && example?.key !== "goals") return members[0]
      if (habits.spreads(fieldOf(change))) return members
      return (list?.flow ?? change !== "acceptance") ? new Inline(members) : members
    }
    default:
      return changes[change]
  }
}

/** A field that the item lacks, under the name that its neighbours use. */
export const newField = (habits: Habits, changes: WorkChanges, change: Change): readonly [string, unknown] => {
  const value = valueFor(habits, changes, change)
  const nested = change === "evidence_level" && !habits.records.some((record) => entryNamed(record, change))
  return nested ? ["verification", { evidence_level: value }] : [habits.nameOf(fieldOf(change)), value]
}
