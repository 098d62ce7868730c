import type { Card, Plan, Pulse } from "../model.ts"
import { stateOf } from "./words.ts"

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

/** Every card by its key, with held work first. */
export const allCards = (pulse: Pulse, plan: Plan): ReadonlyMap<string, Card> => {
  const cards = new Map(pulse.cards.map((card) => [card.key, card]))
  for (const card of plan.cards) if (!cards.has(card.key)) cards.set(card.key, card)
  return cards
}

/** Every word must occur somewhere. An item whose key was typed comes first. */
export const matching = (cards: Iterable<Card>, query = "", goal?: string) => {
  const words = folded(query).split(/\s+/).filter(Boolean)
  const inGoal = ({ goals }: Card) => goal === undefined || (goal === "" ? goals.length === 0 : goals.includes(goal))
  const found = [...cards].filter((card) => inGoal(card) && words.every((word) => textOf(card).includes(word)))
  const named = words.length === 1 && found.find((card) => textOf(card).startsWith(`${words[0]}\n`))
  return named ? [named, ...found.filter((card) => card !== named)] : found
}
