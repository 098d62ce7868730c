// How a ledger names its work, and so what its next item is called.
import type { WorkFact } from "../sources/facts.ts"
import type { SourceOptions } from "../sources/manifest.ts"

interface Ledger {
  readonly options: SourceOptions
}

/** The key that an ID written in such a ledger is read as. */
export const prefixedBy =
  ({ key_prefix }: SourceOptions) =>
  (id: string) =>
    key_prefix === undefined ? id : `${key_prefix}/${id}`

export const idIn = ({ options: { key_prefix } }: Ledger, key: string) =>
  key_prefix !== undefined && key.startsWith(`${key_prefix}/`) ? key.slice(key_prefix.length + 1) : key

/** For a name that a user gave, with the prefix or without. */
export const keyIn = (ledger: Ledger, name: string) => prefixedBy(ledger.options)(idIn(ledger, name))

export const isGeneratedKey = (key: string) => /md-[0-9a-f]{64}/.test(key)

/** Intake items, subtasks and keys made from titles are not named by the ledger's author. */
export const setsPattern = (work: Pick<WorkFact, "kind" | "parent" | "external_key">) =>
  work.kind !== "intake" &&
  !isGeneratedKey(work.external_key) &&
  !(work.parent !== null && work.external_key.startsWith(`${work.parent}.`))

export interface Pattern {
  /** Everything before the number, separator included. */
  readonly stem: string
  readonly width: number
  /** The highest number seen. */
  readonly highest: number
}

export const plainPattern: Pattern = { stem: "TASK-", width: 3, highest: 0 }

export const numberedId = ({ stem, width }: Pattern, number: number) => stem + String(number).padStart(width, "0")

/** The most used stem; of equals, the one that began later. */
export const dominantPattern = (ids: ReadonlyArray<string>): Pattern | undefined => {
  const families = new Map<string, Array<string>>()
  for (const id of ids) {
    const [, stem = "", digits] = /^(\S*[^\s\d])?(\d{1,12})$/.exec(id) ?? []
    if (digits !== undefined) families.set(stem, [...(families.get(stem) ?? []), digits])
  }
  const family = [...families].sort(([, a], [, b]) => a.length - b.length).at(-1)
  if (!family) return undefined
  const [stem, numbers] = family
  // A lone "oauth2" among names is no numbering.
  if (numbers.length === 1 && ids.length > 1 && !/[-_.#]$|^[A-Z]*$/.test(stem)) return undefined
  const width = numbers.findLast((digits) => /^0\d/.test(digits))?.length ?? 1
  return { stem, width, highest: Math.max(...numbers.map(Number)) }
}

/** The ID for a ledger whose entries have no place for a title. */
export const idFromTitle = (title: string) =>
  title
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu)
    ?.join("-") ?? title
