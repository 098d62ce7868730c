// One version of a ledger as a tree of its items and lines, with each item tied to the one that it was in the base.
import * as Arr from "effect/Array"
import type * as Either from "effect/Either"
import { likenessOf, meansTheSame, wordingOf } from "../identity/likeness.ts"
import { isGeneratedKey } from "../planning/keys.ts"
import type { Diagnostic, Facts, WorkFact } from "../sources/facts.ts"

export type Reader = (text: string) => Either.Either<Facts, Diagnostic>
export type Side = "ours" | "theirs"
export type Three<A> = Readonly<Record<"base" | Side, A>>

export const mapThree = <A, B>({ base, ours, theirs }: Three<A>, change: (version: A) => B): Three<B> => ({
  base: change(base),
  ours: change(ours),
  theirs: change(theirs)
})

export type Fact = Pick<WorkFact, "external_key" | "title" | "place"> & Partial<Omit<WorkFact, "status">>

/** A line or an item, with the blank lines before it. */
export interface Part {
  readonly gap: ReadonlyArray<string>
  readonly text: string
  readonly item?: Item
}

export interface Item {
  /** The same in every version that has the item. */
  id: string
  /** It stands where the base's item stood, and nothing else says that it is that item. */
  isGuess?: boolean
  fact: Fact
  readonly parts: Array<Part>
  readonly within: Item | undefined
}

/** Work, goals and milestones, in the order of the file. */
export const recordsOf = ({ work, goals, plans }: Facts): ReadonlyArray<Fact> => {
  const others = [
    ...goals.map((goal) => ({ ...goal, external_key: `goal ${goal.external_key}` })),
    ...plans.flatMap((plan) => (plan.kind === "criteria" ? [] : { ...plan, external_key: `plan ${plan.external_key}` }))
  ]
  const lines = new Set(work.map(({ place }) => place.start_line))
  return [...work, ...others.filter(({ place }) => lines.size < lines.add(place.start_line).size)].sort(
    (a, b) => a.place.start_line - b.place.start_line
  )
}

export interface Version {
  readonly items: ReadonlyArray<Item>
  readonly parts: ReadonlyArray<Part>
  /** The blank lines at the end. */
  readonly tail: ReadonlyArray<string>
}

export const indentOf = (line = ""): number => line.search(/\S/)

/** Two new tasks of one title are the same task only in the same place. */
const newId = ({ external_key, section, parent }: Fact) =>
  isGeneratedKey(external_key) ? `new ${external_key} ${section} ${parent}` : `new ${external_key}`

export const versionOf = (lines: ReadonlyArray<string>, records: ReadonlyArray<Fact>): Version => {
  const starts = new Map(records.map((fact) => [fact.place.start_line, fact]))
  const [items, parts]: [Array<Item>, Array<Part>] = [[], []]
  let open: Item | undefined
  let gap: Array<string> = []
  for (const [at, text] of lines.entries()) {
    const fact = starts.get(at + 1)
    if (!fact && text.trim() === "") {
      gap.push(text)
      continue
    }
    // The lines of a checklist's item end before its indented parts.
    const holds = ({ fact: { place, external_key } }: Item) =>
      at < place.end_line || (fact?.parent === external_key && indentOf(text) > indentOf(lines[place.start_line - 1]))
    while (open && !holds(open)) open = open.within
    const siblings = open?.parts ?? parts
    if (fact) {
      open = { id: newId(fact), fact, parts: [{ gap: [], text }], within: open }
      items.push(open)
    }
    siblings.push(fact ? { gap, text, item: open } : { gap, text })
    gap = []
  }
  return { items, parts, tail: gap }
}

export const textOf = (item: Item): string =>
  item.parts.map((part) => (part.item ? textOf(part.item) : part.text)).join("\n")

/** Beyond this many pairs, titles are not compared word by word. */
const mostComparisons = 100_000

/** Gives each item of a side the ID of its base item. Where numbers are only places in a list, titles count first. */
export const tieToBase = (base: Version, side: Version, numbersMove: boolean): void => {
  const [unmatched, fresh] = [new Set(base.items), new Set(side.items)]
  const tie = (old: Item, item: Item, isGuess = false) => {
    Object.assign(item, { id: old.id, isGuess })
    unmatched.delete(old)
    fresh.delete(item)
  }
  const tieBy = (signOf: (item: Item) => string | undefined, isGuess = false) => {
    const grouped = (items: Iterable<Item>) => Arr.groupBy(items, (item): string => `=${signOf(item) ?? ""}`)
    const olds = grouped(unmatched)
    for (const [sign, items] of Object.entries(grouped(fresh))) {
      const rivals = sign === "=" ? [] : (olds[sign] ?? [])
      if (isGuess || (rivals.length === 1 && items.length === 1))
        Arr.zipWith(rivals, items, (old, item) => tie(old, item, isGuess))
    }
  }
  const isName = (key: string) => !isGeneratedKey(key) && !(numbersMove && /(?:^|\/)#?[\d.]+$/.test(key))
  tieBy(({ fact }) => `${fact.external_key}\n${fact.title}`)
  tieBy(({ fact }) => `${fact.section}\n${fact.title}`)
  tieBy(({ fact }) => fact.title)
  tieBy(({ fact }) => (fact.trusted_id || isName(fact.external_key) ? fact.external_key : undefined))

  const unnamed = (items: Iterable<Item>) => [...items].filter(({ fact }) => !isName(fact.external_key))
  const worded = (items: Iterable<Item>) => unnamed(items).map((item) => ({ item, words: wordingOf(item.fact.title) }))
  const [olds, news] = unmatched.size * fresh.size > mostComparisons ? [[], []] : [worded(unmatched), worded(fresh)]
  const alike = olds.flatMap((old) =>
    news.filter(({ words }) => meansTheSame(likenessOf(old.words, words))).map(({ item }) => [old.item, item] as const)
  )
  for (const [old, item] of alike) if (alike.filter(([a, b]) => a === old || b === item).length === 1) tie(old, item)

  const after = new Map<Item, string>()
  for (const { items } of [base, side]) {
    let last = "start"
    for (const item of items) {
      if (!unmatched.has(item) && !fresh.has(item)) last = item.id
      else if (!isName(item.fact.external_key)) after.set(item, last)
    }
  }
  tieBy((item) => after.get(item), true)
}
