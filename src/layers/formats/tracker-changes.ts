// Sorts the changes to another tool's record into those that are written and those that it has no place for.
import * as Struct from "effect/Struct"
import { isDeepStrictEqual } from "node:util"
import type { NewWork, WorkChanges } from "../../services/domain/planning/ledger-edit.ts"
import { unstatedWork, type WorkFact } from "../../services/domain/sources/facts.ts"
import { priorityRank, unrecognisedRank } from "../../services/domain/sources/vocabulary.ts"
import { clip } from "../../services/domain/text/wording.ts"
import { oneLine } from "./markdown/syntax/text.ts"
import type { PatchFault } from "./patcher.ts"
import { isSameStatus } from "./status-spelling.ts"

export type ChangedField = keyof WorkChanges

const plain = (value: unknown): unknown =>
  Array.isArray(value) ? value.map(plain) : typeof value === "string" ? oneLine(value) : value

/** Whether the item already says what is asked of this field. */
export const states = (item: Partial<WorkFact>, changes: WorkChanges, field: ChangedField) => {
  if (field === "add_evidence") return false
  if (field === "status") return isSameStatus(item.status ?? "unknown", changes.status ?? "unknown")
  const present = field === "depends_on" ? item.depends_on?.map(({ key }) => key) : item[field]
  return isDeepStrictEqual(plain(present), plain(changes[field]))
}

export const differingFields = (item: Partial<WorkFact>, changes: WorkChanges): ReadonlyArray<ChangedField> =>
  Struct.keys(changes).filter((field) => changes[field] !== undefined && !states(item, changes, field))

export interface Places {
  /** The format can state this value. */
  readonly holds: (field: ChangedField) => boolean
  /** The record has the field already. */
  readonly has: (field: ChangedField) => boolean
}

/** A change of status is routine, so it adds no other field to a record. */
export const sortChanges = (item: WorkFact, changes: WorkChanges, { holds, has }: Places) => {
  const fields = differingFields(item, changes)
  const isWritten = (field: ChangedField) =>
    holds(field) && (changes.status === undefined || field === "status" || has(field))
  return { written: fields.filter(isWritten), unheld: fields.filter((field) => !isWritten(field)) }
}

/** The word that ranks nearest, so that P1 is "high". A priority that AWR cannot rank is left as it is. */
export const nearestPriority = (words: ReadonlyArray<string>, wanted: string): string => {
  const isRanked = (word: string) => priorityRank(word) < unrecognisedRank
  const distance = (word: string) => Math.abs(priorityRank(word) - priorityRank(wanted))
  const same = words.find((word) => word.toLowerCase() === wanted.toLowerCase())
  const [nearest] = isRanked(wanted) ? words.filter(isRanked).sort((a, b) => distance(a) - distance(b)) : []
  return same ?? nearest ?? wanted
}

/** The fields that a new item needs a place for. */
export const statedFieldsOf = (fields: WorkChanges) => differingFields(unstatedWork, fields)

export const noPlaceFor = (format: string, { key, fields }: NewWork, unheld: ReadonlyArray<string>): PatchFault => ({
  rule: "field_unwritable",
  message: `${format} cannot hold the ${unheld.join(" and ")} of "${clip(fields.title ?? key, 40)}".`,
  repair: `Add the item without ${unheld.join(" and ")}, or with a value that ${format} has.`
})

export const unusableId = (key: string, reason: string): PatchFault => ({
  rule: "id_unwritable",
  message: `A new item cannot have the ID "${key}": ${reason}.`,
  repair: "Leave the ID out, and the item gets the next free one."
})
