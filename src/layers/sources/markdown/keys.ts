// Gives every entry a key that does not depend on its position in the file.
import * as Either from "effect/Either"
import type { Diagnostic } from "../../../services/domain/facts.ts"
import { sha256 } from "../../../services/domain/hash.ts"
import type { Entry } from "./entry.ts"
import { oneLine, slugOf } from "./text.ts"

export const titleOf = (entry: Entry) => oneLine(entry.fields.title ?? "")

export const sectionKey = (entry: Entry, label: string) => `${slugOf(entry.headings.at(-1) ?? "")}/${label}`

const hashed = (...parts: ReadonlyArray<string>) => `md-${sha256(parts.join("\n"))}`

const ancestry = ({ parent }: Entry): ReadonlyArray<string> => (parent ? [...ancestry(parent), titleOf(parent)] : [])

const placedKey = (entry: Entry) => hashed(...entry.headings, ...ancestry(entry), titleOf(entry))

/** Tried in order. All rivals for a key give it up, so that moving lines cannot hand one's history to another. */
const candidates: ReadonlyArray<(entry: Entry) => string | undefined> = [
  ({ label }) => label ?? undefined,
  (entry) => (entry.label === null ? undefined : sectionKey(entry, entry.label)),
  (entry) => hashed(titleOf(entry)),
  (entry) => hashed(entry.headings.at(-1) ?? "", titleOf(entry)),
  placedKey
]

const duplicate = (id: string, first: Entry, second: Entry): Diagnostic => ({
  rule: "duplicate_key",
  message: `The ID "${id}" is used on line ${first.line} and again on line ${second.line}.`,
  repair: "Give each item its own ID.",
  line: second.line
})

export const assignKeys = (entries: ReadonlyArray<Entry>): Either.Either<ReadonlyMap<string, Entry>, Diagnostic> => {
  const owners = new Map<string, Entry>()
  for (const entry of entries) {
    const { id } = entry.fields
    if (id === undefined) continue
    const first = owners.get(id)
    if (first) return Either.left(duplicate(id, first, entry))
    owners.set(id, entry)
  }
  let unkeyed = entries.filter(({ fields }) => fields.id === undefined)
  for (const candidate of candidates) {
    const wanted = unkeyed.map(candidate)
    const demand = new Map<string | undefined, number>()
    for (const key of wanted) demand.set(key, (demand.get(key) ?? 0) + 1)
    unkeyed = unkeyed.filter((entry, at) => {
      const key = wanted[at]
      if (key === undefined || demand.get(key) !== 1 || owners.has(key)) return true
      owners.set(key, entry)
      return false
    })
  }
  // Only their order tells the rest apart.
  const seen = new Map<string, number>()
  for (const entry of unkeyed) {
    const key = placedKey(entry)
    const ordinal = (seen.get(key) ?? 0) + 1
    seen.set(key, ordinal)
    owners.set(hashed(key, String(ordinal)), entry)
  }
  return Either.right(owners)
}
