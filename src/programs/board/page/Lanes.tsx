import type { Card, Lane } from "../model.ts"
import { HeldBy, Paged, State } from "./parts.tsx"
import { go, linkTo } from "./place.ts"
import { figure, laneNames } from "./words.ts"

const CardLink = ({ card, now }: { card: Card; now: number }) => (
  <a class="card" href={linkTo({ item: card.key })} data-stop data-key={card.key}>
    <span class="line">
      <span class="key">{card.label}</span>
      {card.lane === "done" ? <State card={card} /> : card.priority && <span class="priority">{card.priority}</span>}
    </span>
    <span class="title">{card.title}</span>
    {card.remark && <span class="remark">{card.remark}</span>}
    {card.holder ? (
      <HeldBy holder={card.holder} now={now} />
    ) : (
      card.lane === "current" && <span class="holder none">Nobody holds it</span>
    )}
  </a>
)

const Column = ({ lane, cards, now }: { lane: Lane; cards: ReadonlyArray<Card>; now: number }) => {
  const own = cards.filter((card) => card.lane === lane)
  if (lane === "dropped" && own.length === 0) return null
  // No holder is ever behind a button.
  const first = Math.max(5, own.filter(({ holder }) => holder).length)
  return (
    <section class="lane" data-lane={lane} aria-labelledby={`lane-${lane}`}>
      <h3 id={`lane-${lane}`} class={`dotted ${lane === "done" ? "verified" : lane}`}>
        {laneNames[lane]} <span class="count">{figure(own.length)}</span>
        {lane === "done" && own.length > 0 && (
          <small>{figure(own.filter(({ completion }) => completion === "verified").length)} verified</small>
        )}
      </h3>
      <Paged all={own} first={first} class="cards">
        {(card) => (
          <li key={card.key}>
            <CardLink card={card} now={now} />
          </li>
        )}
      </Paged>
    </section>
  )
}

interface Props {
  cards: ReadonlyArray<Card>
  total: number
  now: number
  /** What the cards were narrowed by, in words. */
  filter: string
}

export const Lanes = ({ cards, total, now, filter }: Props) => (
  <section aria-labelledby="work">
    <div class="heading">
      <h2 id="work">Work</h2>
      <span class="count" role="status">
        {filter ? `${figure(cards.length)} of ${figure(total)}` : figure(total)}
      </span>
      {filter && (
        <button
          class="filter"
          onClick={() => go({ q: undefined, goal: undefined })}
          aria-label={`Clear the filter ${filter}`}
        >
          <span>{filter}</span> ✕
        </button>
      )}
    </div>
    {cards.length === 0 ? (
      <p class="panel calm">
        {filter ? "No work matches." : 'There is no work yet. File some: awr start --new "TITLE"'}
      </p>
    ) : (
      <div class="lanes" key={filter}>
        {(Object.keys(laneNames) as Array<Lane>).map((lane) => (
          <Column key={lane} lane={lane} cards={cards} now={now} />
        ))}
      </div>
    )}
  </section>
)
