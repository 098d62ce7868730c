// Matches the items before and after an edit, as a diff would. Only sure matches carry a history over.
import * as Arr from "effect/Array"
import { isGeneratedKey } from "../planning/keys.ts"
import { readStatus } from "../sources/vocabulary.ts"
import { foldedTitle, likenessOf, meansTheSame, wordingOf } from "./likeness.ts"
import type { Listed } from "./placements.ts"

/** What is at stake for an item: someone is on it, the journal has its ending, or neither. */
export type Stake = "active" | "ended" | "idle"

/** The item that an earlier one has become, or those that it may have. */
export type Fate = { readonly same: Listed } | { readonly candidates: ReadonlyArray<Listed> }

interface Item extends Listed {
  readonly folded: string
  readonly place: string
  readonly above: string | undefined
  readonly below: string | undefined
}

const itemsOf = (list: ReadonlyArray<Listed>): ReadonlyArray<Item> => {
  const titles = list.map(({ title }) => foldedTitle(title))
  return list.map((item, at) => ({
    ...item,
    folded: titles[at] ?? "",
    place: `${item.path}\n${item.section ?? ""}`,
    above: titles[at - 1],
    below: titles[at + 1]
  }))
}

const grouped = (items: ReadonlyArray<Item>, by: (item: Item) => string) => {
  const groups = new Map<string, Array<Item>>()
  for (const item of items) if (!groups.get(by(item))?.push(item)) groups.set(by(item), [item])
  return groups
}

/** How many of its two neighbours an item has kept. The end of the list counts only beside a real one. */
const neighboursKept = (old: Item, now: Item) => {
  const kept = (["above", "below"] as const).filter((side) => old[side] === now[side])
  return kept.length === 1 && kept.some((side) => old[side] === undefined) ? 0 : kept.length
}

/** A number or a hash moves on by itself, unlike an ID such as T7. */
const sharesId = (old: Listed, now: Listed) =>
  old.key === now.key && !isGeneratedKey(old.key) && !/(?:^|\/)[\d.]+$/.test(old.key)

/** As from "v1.0" to "v1.1", or from sprint-3.md to sprint-4.md. */
const isNextRound = (old: Item, now: Item) =>
  old.place !== now.place && old.place.replace(/\d+/g, "") === now.place.replace(/\d+/g, "")

const onlyBest = <A>(options: ReadonlyArray<A>, score: (option: A) => number) => {
  const best = Math.max(1, ...options.map(score))
  const [first, rival] = options.filter((option) => score(option) === best)
  return rival === undefined ? first : undefined
}

/** Pairs the items that have one title. Twins are told apart by their IDs, their places and their neighbours. */
const pairNamesakes = (olds: ReadonlyArray<Item>, nows: ReadonlyArray<Item>): ReadonlyArray<readonly [Item, Item]> => {
  const isUnmoved =
    olds.length === nows.length &&
    Arr.zip(olds, nows).every(([old, now]) => old.place === now.place && neighboursKept(old, now) === 2)
  if (isUnmoved || (olds.length === 1 && nows.length === 1)) return Arr.zip(olds, nows)
  const isAlone = (item: Item, among: ReadonlyArray<Item>) =>
    among.every((other) => other === item || other.place !== item.place)
  const score = (old: Item, now: Item) => {
    // Backlog.md gives an archived task's ID, and so its place, to the next new one.
    if (now.archived && !olds.some(({ key }) => key === now.key)) return old.archived ? 0 : 32
    if (sharesId(old, now)) return 16
    if (old.place !== now.place) return 0
    const kept = neighboursKept(old, now)
    // Where a twin has gone, the other may have moved into its place.
    const holdsPlace = isAlone(old, olds) && isAlone(now, nows) && nows.length >= olds.length
    return kept === 0 && !holdsPlace ? 0 : kept * 2 + 1 + Number(old.closed === now.closed)
  }
  // Scoring is quadratic, and a list with this many twins is told apart by nothing but its keys.
  if (olds.length * nows.length > 2500)
    return olds.flatMap((old) => nows.filter(({ key }) => key === old.key).map((now) => [old, now] as const))
  return olds.flatMap((old) => {
    const now = onlyBest(nows, (it) => score(old, it))
    return now && onlyBest(olds, (it) => score(it, now)) === old ? [[old, now] as const] : []
  })
}

/** For each item that has no partner, the nearest items above and below it that have one. */
const gapsIn = (items: ReadonlyArray<Item>, partnerOf: (item: Item) => Item | undefined) => {
  const nearest = (ordered: ReadonlyArray<Item>) => {
    let last: Item | undefined
    return new Map(ordered.map((item) => [item, (last = partnerOf(item) ?? last)]))
  }
  return [nearest(items), nearest(items.toReversed())] as const
}

const mostCandidates = 3

/**
 * `before` is the whole earlier list, or with `isPartial` only the items that have a history, in no order. Then nothing
 * shows which items are new, and a similar title proves less.
 */
export const matchLists = (before: ReadonlyArray<Listed>, after: ReadonlyArray<Listed>, isPartial: boolean) => {
  const [olds, nows] = [itemsOf(before), itemsOf(after)]
  const partners = new Map<Item, Item>()
  const taken = new Set<Item>()
  const pair = (old: Item, now: Item) => partners.set(old, now) && taken.add(now)
  const mayJoin = (old: Item, now: Item) => !(old.trusted && now.trusted) || old.key === now.key

  const byKey = new Map(nows.map((now) => [now.key, now]))
  for (const old of olds) {
    const now = byKey.get(old.key)
    const isUnchanged =
      isPartial && now?.folded === old.folded && (old.section === undefined || old.section === now.section)
    if (now && (old.trusted || now.trusted || isUnchanged)) pair(old, now)
  }
  const namesakes = grouped(
    nows.filter((now) => !taken.has(now)),
    ({ folded }) => folded
  )
  for (const [title, twins] of grouped(
    olds.filter((old) => !partners.has(old)),
    ({ folded }) => folded
  )) {
    for (const [old, now] of pairNamesakes(twins, namesakes.get(title) ?? [])) if (mayJoin(old, now)) pair(old, now)
  }

  const worded = (items: ReadonlyArray<Item>) => items.map((item) => ({ item, wording: wordingOf(item.title) }))
  const vanished = worded(olds.filter((old) => !partners.has(old)))
  const appeared = worded(nows.filter((now) => !taken.has(now)))
  const oldGaps = gapsIn(olds, (old) => partners.get(old))
  const newGaps = gapsIn(nows, (now) => (taken.has(now) ? now : undefined))
  const sidesKept = (old: Item, now: Item) =>
    isPartial || old.place !== now.place
      ? 0
      : ([0, 1] as const).filter((side) => oldGaps[side].get(old) === newGaps[side].get(now)).length
  const titles = new Set(nows.map(({ folded }) => folded))
  const settledPlaces = grouped([...taken], ({ place }) => place)

  /** Finished work that stands open again may be the next time that the same thing is due. */
  const fateOfNamesake = (old: Item, now: Item, stake: Stake): Fate => {
    const wasFinished = stake === "ended" || (stake === "idle" && old.closed)
    if (now.closed || now.archived || !wasFinished || old.trusted || now.trusted || old.section === undefined)
      return { same: now }
    if (isNextRound(old, now)) return { candidates: [] }
    const hasNeighbours = [old.above, old.below].every((title) => title === undefined || titles.has(title))
    const stayed = isPartial
      ? old.section === now.section
      : neighboursKept(old, now) > 0 || (old.place === now.place && hasNeighbours)
    if (old.closed) return stayed && old.place === now.place ? { same: now } : { candidates: [] }
    const isAmongOldWork = !isPartial && (settledPlaces.get(now.place)?.length ?? 0) > 1
    return stayed || isAmongOldWork || readStatus(now.section ?? "") !== "unknown"
      ? { same: now }
      : { candidates: [now] }
  }

  const fateOfVanished = (old: Item, stake: Stake): Fate => {
    const wording = wordingOf(old.title)
    const options = appeared
      .filter(({ item }) => mayJoin(old, item) && !(old.closed && !item.closed && stake !== "active"))
      .map((it) => ({
        ...it,
        likeness: likenessOf(wording, it.wording),
        sides: sidesKept(old, it.item),
        hasKey: it.item.key === old.key
      }))
    const alike = options.filter(({ likeness }) => likeness !== "unlike")
    const [best, rival] = alike.filter(({ likeness }) => meansTheSame(likeness))
    if (best && !rival && best.item.folded !== old.folded) {
      const isContested = vanished.some(
        (other) => other.item !== old && meansTheSame(likenessOf(other.wording, best.wording))
      )
      const isInPlace = best.hasKey || best.sides > 0 || (best.likeness === "annotated" && !isPartial)
      if (isInPlace && !isContested && !(stake === "ended" && isNextRound(old, best.item))) return { same: best.item }
    }
    const inItsPlace = options.filter(({ hasKey, sides }) => hasKey || sides === 2)
    const doubtful =
      stake === "active"
        ? [...alike, ...(inItsPlace.length <= mostCandidates ? inItsPlace : [])]
        : stake === "ended"
          ? alike.filter(
              ({ item, likeness, sides, hasKey }) =>
                !item.closed && !isNextRound(old, item) && (meansTheSame(likeness) || sides > 0 || hasKey)
            )
          : []
    const likeliest = [...new Set(doubtful)].sort(
      (a, b) => Number(meansTheSame(b.likeness)) - Number(meansTheSame(a.likeness)) || b.sides - a.sides
    )
    return { candidates: likeliest.slice(0, mostCandidates).map(({ item }) => item) }
  }

  const oldByKey = new Map(olds.map((old) => [old.key, old]))
  return {
    /** The items that no earlier one has become by its title or its ID. */
    appeared: appeared.map(({ item }): Listed => item),
    fateOf: (key: string, stake: Stake): Fate => {
      const old = oldByKey.get(key)
      const now = old && partners.get(old)
      return !old ? { candidates: [] } : now ? fateOfNamesake(old, now, stake) : fateOfVanished(old, stake)
    }
  }
}
