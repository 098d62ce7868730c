// Gives every entry a key that does not depend on its position in the file.
import { sha256 } from "../../../../services/domain/hash.ts"
import type { Diagnostic } from "../../../../services/domain/sources/facts.ts"
import { oneLine, slugOf } from "../syntax/text.ts"
import type { ListEntry } from "./entry.ts"

export const titleOf = (entry: ListEntry) => oneLine(entry.fields.title ?? "")

export const sectionKey = (entry: ListEntry, label: string) => `${slugOf(entry.headings.at(-1) ?? "")}/${label}`

const hashed = (...parts: ReadonlyArray<string>) => `md-${sha256(parts.join("\n"))}`

const ancestry = ({ parent }: ListEntry): ReadonlyArray<string> =>
  parent ? [...ancestry(parent), titleOf(parent)] : []

const placedKey = (entry: ListEntry) => hashed(...entry.headings, ...ancestry(entry), titleOf(entry))

/** Tried in order. All rivals for a key give it up, so that moving lines cannot hand one's history to another. */
const candidates: ReadonlyArray<(entry: ListEntry) => string | undefined> = [
  ({ label }) => label ?? undefined,
  (entry) => (entry.label === null ? undefined : sectionKey(entry, entry.label)),
  (entry) => hashed(titleOf(entry)),
  (entry) => hashed(entry.headings.at(-1) ?? "", titleOf(entry)),
  placedKey
]

const repeated = (id: string, first: ListEntry, second: ListEntry, outcome: string): Diagnostic => ({
  rule: "duplicate_key",
  message: `The ID "${id}" is used on line ${first.line} and again on line ${second.line}, ${outcome}.`,
  repair: "Give each item its own ID.",
  line: second.line
})

/** Numbering may start again under another heading, but not under the same one. */
const reportRepeatedLabels = (entries: ReadonlyArray<ListEntry>, warn: (warning: Diagnostic) => void) => {
  const firsts = new Map<string, ListEntry>()
  for (const entry of entries) {
    if (entry.label === null) continue
    const key = sectionKey(entry, entry.label)
    const first = firsts.get(key)
    if (first?.parent === entry.parent) warn(repeated(entry.label, first, entry, "so both go by their titles"))
    else firsts.set(key, entry)
  }
}

/** An entry that only restates an earlier one gets no key. */
export const assignKeys = (entries: ReadonlyArray<ListEntry>, warn: (warning: Diagnostic) => void) => {
  const owners = new Map<string, ListEntry>()
  let unkeyed = entries.filter((entry) => {
    const { id } = entry.fields
    const first = id === undefined ? undefined : owners.get(id)
    if (id === undefined) return true
    if (!first) return !owners.set(id, entry)
    const restates = titleOf(first) === titleOf(entry)
    warn(repeated(id, first, entry, restates ? "which is not read" : "which gets another key"))
    entry.label = id
    return !restates
  })
  for (const [at, candidate] of candidates.entries()) {
    if (at === 2)
      reportRepeatedLabels(
        unkeyed.filter(({ fields }) => fields.id === undefined),
        warn
      )
    const wanted = unkeyed.map(candidate)
    const demand = new Map<string | undefined, number>()
    for (const key of wanted) demand.set(key, (demand.get(key) ?? 0) + 1)
    unkeyed = unkeyed.filter((entry, position) => {
      const key = wanted[position]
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
  return owners
}

/**
 * Release 0.1.0 gave some entries another key, and took criteria and describing rows for work.
 * Where the journal has a history under such a key, the entry stays work and keeps it.
 */
export const keepRememberedKeys = (
  owners: Map<string, ListEntry>,
  passedOver: ReadonlyArray<ListEntry>,
  remembered: ReadonlySet<string>
) => {
  if (remembered.size === 0) return
  const renamed = [...owners].filter(([key, { former }]) => former && !remembered.has(key))
  for (const [current, entry] of [...renamed, ...passedOver.map((entry) => [undefined, entry] as const)]) {
    const { label = entry.label, title = entry.fields.title } = entry.former ?? {}
    const then = { ...entry, label, fields: { title } }
    const keys = [entry.fields.id, ...candidates.map((candidate) => candidate(then))]
    const key = keys.find((key) => key !== undefined && remembered.has(key) && !owners.has(key))
    if (key === undefined) continue
    if (current !== undefined) owners.delete(current)
    owners.set(key, entry)
  }
}
