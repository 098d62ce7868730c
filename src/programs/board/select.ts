// Picks the cards that a view shows out of all of them: on the server, or in the page of a snapshot.
import type { Card, CardQuery, Group, Plan, Query, Selection } from "./model.ts"
import { lanes, stateOf } from "./states.ts"

export const cardQueryOf = ({ q, goal, ...counts }: Query): CardQuery => ({
  q: q?.trim() || undefined,
  goal,
  most: Object.fromEntries(
    [...lanes, "found"].flatMap((name) => (/^\d{1,6}$/.test(counts[name] ?? "") ? [[name, Number(counts[name])]] : []))
  )
})

/** Full-width letters and capitals match their plain forms. */
const folded = (text: string) => text.normalize("NFKC").toLowerCase()

const texts = new WeakMap<Card, string>()

const textOf = (card: Card) => {
  const { label, title, holder, owner, priority, remark } = card
  const text =
    texts.get(card) ?? folded([label, title, holder?.name, owner, priority, remark, stateOf(card).name].join("\n"))
  texts.set(card, text)
  return text
}

/** Every card, with held work first. */
export const allCards = (live: ReadonlyArray<Card>, plan: Plan): ReadonlyArray<Card> => {
  const replaced = new Set(live.map(({ key }) => key))
  return [...live, ...plan.cards.filter(({ key }) => !replaced.has(key))]
}

/** No holder is ever behind a button. */
export const wantedOf = ({ most }: CardQuery, name: Group, cards: ReadonlyArray<Card>) =>
  most[name] ?? (name === "found" ? 12 : Math.max(5, cards.filter(({ holder }) => holder).length))

/** Every word must occur somewhere. An item whose key was typed comes first, and then those with the words in their title. */
const matching = (cards: ReadonlyArray<Card>, words: ReadonlyArray<string>) => {
  const found = cards.filter((card) => words.every((word) => textOf(card).includes(word)))
  const rankOf = (card: Card) => {
    const [label = "", title = ""] = textOf(card).split("\n", 2)
    return label === words.join(" ") ? 0 : words.every((word) => label.includes(word) || title.includes(word)) ? 1 : 2
  }
  return found
    .map((card) => ({ card, rank: rankOf(card) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ card }) => card)
}

export const selectCards = (all: ReadonlyArray<Card>, query: CardQuery): Selection => {
  const { q = "", goal } = query
  const words = folded(q).split(/\s+/).filter(Boolean)
  const inGoal = all.filter(
    ({ goals }) => goal === undefined || (goal === "" ? goals.length === 0 : goals.includes(goal))
  )
  const selected = words.length > 0 ? matching(inGoal, words) : inGoal
  const group = (name: Group, cards: ReadonlyArray<Card>) => ({
    name,
    total: cards.length,
    cards: cards.slice(0, wantedOf(query, name, cards))
  })
  return {
    work_total: all.length,
    verified: selected.filter(({ lane, completion }) => lane === "done" && completion === "verified").length,
    groups:
      words.length > 0
        ? [group("found", selected)]
        : lanes.map((name) =>
            group(
              name,
              selected.filter(({ lane }) => lane === name)
            )
          )
  }
}
