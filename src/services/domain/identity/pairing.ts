// Pairs the items before and after an edit that have one ID or one title, as a diff would, and says where each stands.
import * as Arr from "effect/Array"
import { isGeneratedKey } from "../planning/keys.ts"
import { foldedTitle } from "./likeness.ts"
import type { Listed } from "./placements.ts"

export interface Item extends Listed {
  readonly folded: string
  /** Its file and section. */
  readonly place: string
  readonly at: number
}

export const itemsOf = (list: ReadonlyArray<Listed>): ReadonlyArray<Item> =>
  list.map(({ key, title, path, section, closed, archived, trusted }, at) => ({
    ...{ key, title, path, section, closed, archived, trusted, at },
    folded: foldedTitle(title),
    place: `${path}\n${section ?? ""}`
  }))

export const grouped = <A>(items: Iterable<A>, by: (item: A) => string) => {
  const groups = new Map<string, Array<A>>()
  for (const item of items) if (!groups.get(by(item))?.push(item)) groups.set(by(item), [item])
  return groups
}

/** A number or a hash moves on by itself, unlike an ID such as T7. */
export const sharesId = (old: Listed, now: Listed) =>
  old.key === now.key && !isGeneratedKey(old.key) && !/(?:^|\/)[\d.]+$/.test(old.key)

/** A key gains its section where numbering starts again. */
const numberOf = ({ key }: Listed) => key.slice(key.lastIndexOf("/") + 1)
const isNumbered = ({ key, archived }: Listed) => !isGeneratedKey(key) && !archived

export const mayJoin = (old: Listed, now: Listed) => !(old.trusted && now.trusted) || old.key === now.key

/** The nearest other titles above and below an item in its section that both lists have, or that section's ends. */
type Bearings = readonly [above: string, below: string]

const bearingsIn = (items: ReadonlyArray<Item>, other: ReadonlyArray<Item>, renamed?: ReadonlyMap<string, string>) => {
  const landmarks = new Set(other.map(({ folded }) => folded))
  const nearest = (ordered: ReadonlyArray<Item>, side: string) => {
    const passed = new Map<string, readonly [last?: string, beforeThat?: string]>()
    return ordered.map(({ place, folded }) => {
      const [last, beforeThat] = passed.get(place) ?? []
      if (folded !== last && landmarks.has(folded)) passed.set(place, [folded, last])
      return `${renamed?.get(place) ?? place}\n${side} ${(folded === last ? beforeThat : last) ?? ""}`
    })
  }
  return Arr.zip(nearest(items, "below"), nearest(items.toReversed(), "above").reverse())
}

export interface Pairing {
  readonly partners: ReadonlyMap<Item, Item>
  /** Where an item of either list stands. There is nothing to go by where the earlier list is lost. */
  readonly bearingsOf: (item: Item) => Bearings | readonly []
  /** Whether an item has the number of an earlier one, with no sign that the list was renumbered. */
  readonly hasItsNumber: (old: Item, now: Item) => boolean
  /** Whether it has another number, although the rest have kept theirs. */
  readonly hasOtherNumber: (old: Item, now: Item) => boolean
}

const pairsIn = (olds: ReadonlyArray<Item>, nows: ReadonlyArray<Item>) => {
  const partners = new Map<Item, Item>()
  const taken = new Set<Item>()
  const pair = (old: Item, now: Item) => mayJoin(old, now) && partners.set(old, now) && taken.add(now)
  /** Calls `match` with the unpaired items of both lists that have one sign. Those without a sign sit it out. */
  const inGroups = (signOf: (item: Item) => string | false, match: (olds: Array<Item>, nows: Array<Item>) => void) => {
    const groupsOf = (items: ReadonlyArray<Item>) => grouped(items, (item) => signOf(item) || "")
    const groups = groupsOf(nows.filter((now) => !taken.has(now)))
    for (const [sign, group] of groupsOf(olds.filter((old) => !partners.has(old))))
      if (sign) match(group, groups.get(sign) ?? [])
  }
  /** Pairs the items that are alone in their lists to have a sign. */
  const pairBy = (signOf: (item: Item) => string | false) =>
    inGroups(signOf, ([old, twin], [now, rival]) => old && now && !twin && !rival && pair(old, now))

  const trusted = new Set([...olds, ...nows].flatMap((item) => (item.trusted ? item.key : [])))
  pairBy(({ key }) => trusted.has(key) && key)
  return { partners, pair, inGroups, pairBy }
}

/** A heading was reworded if all that stood under it stands under a new one. */
const renamedPlaces = (olds: ReadonlyArray<Item>, nows: ReadonlyArray<Item>, partners: ReadonlyMap<Item, Item>) => {
  const [before, after] = [olds, nows].map((items) => new Set(items.map(({ place }) => place)))
  const renamed = new Map<string, string>()
  for (const [place, pairs] of grouped(partners, ([old]) => old.place)) {
    const [only, other] = new Set(pairs.map(([, now]) => now.place))
    if (only !== undefined && other === undefined && !after?.has(place) && !before?.has(only)) renamed.set(place, only)
  }
  return renamed
}

export const pairLists = (olds: ReadonlyArray<Item>, nows: ReadonlyArray<Item>): Pairing => {
  const { partners, pair, inGroups, pairBy } = pairsIn(olds, nows)
  pairBy(({ folded }) => folded)

  // What is left are twins, which share a title, and items that have come or gone.
  const bearings = [bearingsIn(olds, nows, renamedPlaces(olds, nows, partners)), bearingsIn(nows, olds)]
  const bearingsOf = (item: Item) => bearings[olds[item.at] === item ? 0 : 1]?.[item.at] ?? ([] as const)

  // Backlog.md gives an archived task's ID, and so its place, to the next new one.
  const oldKeys = new Set(olds.map(({ key }) => key))
  inGroups(
    ({ folded }) => folded,
    (olds, nows) => {
      const [old, twin] = olds.filter(({ archived }) => !archived)
      const now = nows.find(({ archived, key }) => archived && !oldKeys.has(key))
      if (old && !twin && now) pair(old, now)
    }
  )
  // A number says which twin is which only in a list that was not renumbered.
  const isRenumbered = (old: Item, now: Item) => numberOf(old) !== numberOf(now) && isNumbered(old) && isNumbered(now)
  const renumbered = grouped(
    [...partners].flatMap(([old, now]) => (isRenumbered(old, now) ? old : [])),
    ({ path }) => path
  )
  const restKeptTheirs = (old: Item) => (renumbered.get(old.path) ?? []).every((other) => other === old)
  const hasItsNumber = (old: Item, now: Item) => old.key === now.key && isNumbered(old) && restKeptTheirs(old)
  const unsure = new Set<Item>()
  const hasOtherNumber = (old: Item, now: Item) => isRenumbered(old, now) && restKeptTheirs(old)
  inGroups(
    ({ folded }) => folded,
    (olds, nows) => {
      const byKey = new Map(nows.map((now) => [now.key, now]))
      const kept = olds.flatMap((old) => {
        const now = byKey.get(old.key)
        return now && hasItsNumber(old, now) ? [[old, now] as const] : []
      })
      // If some twins have other numbers or another order, they may have passed them on.
      const isInOrder = kept.every(([, now], at) => now.at > (kept[at - 1]?.[1].at ?? -1))
      const taken = nows.filter(({ key }) => oldKeys.has(key))
      const isSure = kept.length === Math.min(olds.length, nows.length) && kept.length === taken.length && isInOrder
      for (const [old, now] of kept) if (!isSure || !pair(old, now)) unsure.add(old).add(now)
    }
  )
  const spotOf = (item: Item) => [item.folded, ...bearingsOf(item)].join("\n")
  const inOrder = (olds: ReadonlyArray<Item>, nows: ReadonlyArray<Item>) => {
    const agrees = (old: Item, now: Item) =>
      (now.closed || !old.closed) && (old.key === now.key || !(unsure.has(old) || unsure.has(now)))
    if (olds.length === nows.length && Arr.zipWith(olds, nows, agrees).every(Boolean)) Arr.zipWith(olds, nows, pair)
  }
  inGroups((item) => item.closed && spotOf(item), inOrder)
  // An open twin that is ticked now may be a ticked one that has moved into its place.
  const ticked = new Set(olds.flatMap((old) => (old.closed && !partners.has(old) ? old.folded : [])))
  inGroups((item) => !(item.closed && ticked.has(item.folded)) && spotOf(item), inOrder)
  pairBy(({ folded }) => folded)
  return { partners, bearingsOf, hasItsNumber, hasOtherNumber }
}

/**
 * With the earlier list lost, `olds` are only the items that have a history. A title that others had too, or have now,
 * counts only with the same key in the same section.
 */
export const pairRemembered = (
  olds: ReadonlyArray<Item>,
  nows: ReadonlyArray<Item>,
  wasRepeated: (title: string) => boolean
): Pairing => {
  const { partners, pair, inGroups } = pairsIn(olds, nows)
  inGroups(
    ({ folded }) => folded,
    (olds, nows) => {
      for (const old of olds) {
        const isAlone = olds.length === 1 && !wasRepeated(old.title)
        const beside = nows.filter(({ section }) => old.section === undefined || section === old.section)
        const keyed = beside.find(({ key }) => key === old.key)
        const isSure = keyed && (old.section === undefined || sharesId(old, keyed) || (isAlone && beside.length === 1))
        const now = isSure ? keyed : isAlone && nows.length === 1 ? nows[0] : undefined
        if (now) pair(old, now)
      }
    }
  )
  return {
    partners,
    bearingsOf: () => [],
    hasItsNumber: (old, now) => old.key === now.key && isNumbered(old),
    hasOtherNumber: () => false
  }
}
