// What became of each item in an edit. A history moves only where no other account of the edit is as simple.
import { memoized } from "../memo.ts"
import { readStatus } from "../sources/vocabulary.ts"
import { likenessOf, meansTheSame, wordingOf } from "./likeness.ts"
import { grouped, type Item, itemsOf, mayJoin, pairLists, pairRemembered, sharesId } from "./pairing.ts"
import type { Listed } from "./placements.ts"

/** What is at stake for an item: someone is on it, the journal has its ending, or neither. */
export type Stake = "active" | "ended" | "idle"

/** The item that an earlier one has become, or those that it may have. */
export type Fate = { readonly same: Listed } | { readonly candidates: ReadonlyArray<Listed> }

/** As from "v1.0" to "v1.1", or from sprint-3.md to sprint-4.md. */
const isNextRound = (old: Item, now: Item) =>
  old.place !== now.place && old.place.replace(/\d+/g, "") === now.place.replace(/\d+/g, "")

const mostCandidates = 3
const mostCompared = 200

/**
 * `before` is the whole earlier list. Where that is lost, it is only the items that have a history, in no order, and
 * `wasRepeated` is given. Then nothing shows which items are new, and a similar title proves less.
 */
export const matchLists = (
  before: ReadonlyArray<Listed>,
  after: ReadonlyArray<Listed>,
  wasRepeated?: (title: string) => boolean
) => {
  const [olds, nows] = [itemsOf(before), itemsOf(after)]
  const isPartial = wasRepeated !== undefined
  const { bearingsOf, hasItsNumber, hasOtherNumber, ...pairing } = isPartial
    ? pairRemembered(olds, nows, wasRepeated)
    : pairLists(olds, nows)
  const partners = new Map(pairing.partners)
  const wording = memoized(({ title }: Item) => wordingOf(title))
  const likeness = (old: Item, now: Item) => likenessOf(wording(old), wording(now))
  /** One remark in place of another, as in "(EU)" and "(US)", is too little to follow, and too much to pass over. */
  const mayBeOne = (old: Item, now: Item) =>
    wording(old).withoutRemarks === wording(now).withoutRemarks || meansTheSame(likeness(old, now))
  const sidesKept = (old: Item, now: Item) => bearingsOf(old).filter((it, side) => it === bearingsOf(now)[side]).length
  const unpaired = () => {
    const taken = new Set(partners.values())
    return [olds.filter((old) => !partners.has(old)), nows.filter((now) => !taken.has(now))] as const
  }

  // A title that has moved may be a copy, if the line that it left is still there in other words; or the reverse.
  const nearTo = (items: ReadonlyArray<Item>) => {
    const signsOf = (item: Item) => [item.key, ...bearingsOf(item)]
    const signs = items.flatMap((item) => signsOf(item).map((sign) => ({ sign, item })))
    const bySign = grouped(signs, ({ sign }) => sign)
    return (item: Item) => signsOf(item).flatMap((sign) => bySign.get(sign)?.map((it) => it.item) ?? [])
  }
  const [gone, come] = unpaired()
  const [goneNear, comeNear] = [nearTo(gone), nearTo(come)]
  for (const [old, now] of pairing.partners) {
    const kept = sidesKept(old, now)
    const isSettled = kept === 2 && (now.closed || !old.closed) && !goneNear(old).some((it) => sidesKept(it, old) > 0)
    if (old.trusted || now.trusted || now.archived || sharesId(old, now) || (isSettled && old.key === now.key)) continue
    const isRival = (a: Item, b: Item) =>
      (hasItsNumber(a, b) || (!isSettled && sidesKept(a, b) >= Math.min(kept, 1))) && mayBeOne(a, b)
    // Where it has kept no neighbour, a line anywhere is as likely.
    const isAdrift = kept === 0 && (!isPartial || old.key !== now.key) && gone.length + come.length <= mostCompared
    const [earlier, later] = isAdrift ? [gone, come] : [goneNear(now), comeNear(old)]
    if (later.some((it) => isRival(old, it)) || earlier.some((it) => isRival(it, now))) partners.delete(old)
  }
  const [vanished, appeared] = unpaired()

  const titles = new Set(nows.map(({ folded }) => folded))
  const settledPlaces = grouped(partners.values(), ({ place }) => place)
  const neighbours = ({ at }: Item, list: ReadonlyArray<Item>) => [list[at - 1]?.folded, list[at + 1]?.folded]

  /** Finished work that stands open again may be the next time that the same thing is due. */
  const fateOfNamesake = (old: Item, now: Item, stake: Stake): Fate => {
    const wasFinished = stake === "ended" || (stake === "idle" && old.closed)
    if (now.closed || now.archived || !wasFinished || old.trusted || now.trusted || old.section === undefined)
      return { same: now }
    if (isNextRound(old, now)) return { candidates: [] }
    const around = neighbours(old, olds)
    const kept = around.filter((title, side) => title === neighbours(now, nows)[side])
    const stayed = isPartial
      ? old.section === now.section
      : kept.some(Boolean) || (old.place === now.place && around.every((title) => !title || titles.has(title)))
    if (old.closed && !(stayed && old.place === now.place)) return { candidates: [] }
    if (old.closed) {
      const hadOpenTwin = olds.some(({ folded, closed }) => folded === old.folded && !closed)
      const isInPlace = isPartial ? old.key === now.key : sidesKept(old, now) === 2
      return isInPlace && !hadOpenTwin ? { same: now } : { candidates: [now] }
    }
    const isAmongOldWork = !isPartial && (settledPlaces.get(now.place)?.length ?? 0) > 1
    return stayed || kept.length === 2 || isAmongOldWork || readStatus(now.section ?? "") !== "unknown"
      ? { same: now }
      : { candidates: [now] }
  }

  const fateOfVanished = (old: Item, stake: Stake): Fate => {
    const options = appeared
      .filter((now) => mayJoin(old, now) && (stake === "active" || now.closed || !old.closed))
      .filter((now) => stake !== "ended" || !isNextRound(old, now))
      .map((now) => ({ now, likeness: likeness(old, now), sides: sidesKept(old, now), hasId: sharesId(old, now) }))
    const alike = options.filter(({ likeness }) => likeness !== "unlike")
    const [best, rival] = alike.filter(({ now }) => mayBeOne(old, now))
    if (best && !rival && meansTheSame(best.likeness) && best.now.folded !== old.folded) {
      const isContested = vanished.some((other) => other !== old && mayBeOne(other, best.now))
      const [then, now] = [wording(old).words.length, wording(best.now).words.length]
      const isSlight = best.likeness === "annotated" || Math.abs(then - now) <= Math.max(2, then / 3)
      const isInPlace = isSlight && best.sides === 2 && !hasOtherNumber(old, best.now)
      // Work that is ticked off is often moved and dated in the same go.
      const isFiledAway = best.likeness === "annotated" && best.now.closed && !old.closed && !isPartial
      if (!isContested && (isInPlace || best.hasId || isFiledAway)) return { same: best.now }
    }
    const inItsPlace = options.filter(
      ({ now, sides }) => sides >= (stake === "active" ? 1 : 2) || hasItsNumber(old, now)
    )
    const doubtful = [
      ...alike.filter(({ now, sides }) => stake === "active" || mayBeOne(old, now) || sides > 0),
      ...options.filter(({ hasId }) => hasId),
      ...(inItsPlace.length <= (stake === "active" ? mostCandidates : 1) ? inItsPlace : [])
    ]
    const likeliest = [...new Set(doubtful)].sort(
      (a, b) => Number(meansTheSame(b.likeness)) - Number(meansTheSame(a.likeness)) || b.sides - a.sides
    )
    return { candidates: likeliest.slice(0, mostCandidates).map(({ now }) => now) }
  }

  const oldByKey = new Map(olds.map((old) => [old.key, old]))
  return {
    /** The items that no earlier one has become by its title or its ID. */
    appeared: appeared as ReadonlyArray<Listed>,
    fateOf: (key: string, stake: Stake): Fate => {
      const old = oldByKey.get(key)
      const now = old && partners.get(old)
      const fate = old && (now ? fateOfNamesake(old, now, stake) : fateOfVanished(old, stake))
      // Nobody is asked about work that nobody is on or has ended.
      return fate && ("same" in fate || stake !== "idle") ? fate : { candidates: [] }
    }
  }
}
