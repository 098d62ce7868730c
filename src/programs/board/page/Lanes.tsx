import { useState } from "preact/hooks"
import type { Card, Group, Query, Selection } from "../model.ts"
import { laneNames } from "../states.ts"
import { useAnswer, useBoard } from "./board.ts"
import { Alert, HeldBy, ListStart, State } from "./parts.tsx"
import { go, linkTo } from "./place.ts"
import { figure } from "./words.ts"

/** The first cards of each group, and as many more as were asked for since the filter last changed. */
export const useCards = (q: string, goal: string | undefined) => {
  const filter = JSON.stringify([q, goal])
  const [more, setMore] = useState<{ filter: string; counts: Query }>()
  const counts = more?.filter === filter ? more.counts : {}
  return {
    ...useAnswer("cards", { q, goal, ...counts }),
    onMore: (name: Group, wanted: number) => setMore({ filter, counts: { ...counts, [name]: `${wanted}` } })
  }
}

const CardLink = ({ card, withState }: { card: Card; withState: boolean }) => (
  <a class="card" href={linkTo({ item: card.key })} data-stop data-key={card.key}>
    <span class="line">
      <span class="key">{card.label}</span>
      {withState ? <State card={card} /> : card.priority && <span class="priority">{card.priority}</span>}
    </span>
    <span class="title">{card.title}</span>
    {card.remark && <span class="remark">{card.remark}</span>}
    {card.holder ? (
      <HeldBy holder={card.holder} />
    ) : (
      card.lane === "current" && <span class="holder none">Nobody holds it</span>
    )}
  </a>
)

type Cards = ReturnType<typeof useCards>

const Lanes = ({ selection, onMore }: { selection: Selection; onMore: Cards["onMore"] }) => (
  <div class="lanes">
    {selection.groups
      .filter(({ name, total }) => name !== "dropped" || total > 0)
      .map(({ name, total, cards }) => (
        <section key={name} class="lane" data-lane={name} aria-labelledby={`lane-${name}`}>
          <h3 id={`lane-${name}`} class={name === "found" ? "" : `dotted ${name === "done" ? "verified" : name}`}>
            {name === "found" ? "Best matches first" : laneNames[name]} <span class="count">{figure(total)}</span>
            {name === "done" && total > 0 && <small>{figure(selection.verified)} verified</small>}
          </h3>
          <ListStart shown={cards} total={total} onMore={(wanted) => onMore(name, wanted)} class="cards">
            {(card) => (
              <li key={card.key}>
                <CardLink card={card} withState={name === "done" || name === "found"} />
              </li>
            )}
          </ListStart>
        </section>
      ))}
  </div>
)

/** `filter` is what the cards were narrowed by, in words. */
export const Work = ({ value: selection, problem, isLoading, onMore, filter }: Cards & { filter: string }) => {
  const { feed, begin } = useBoard()
  const count = selection?.groups.reduce((sum, { total }) => sum + total, 0) ?? 0
  return (
    <section aria-labelledby="work" aria-busy={isLoading}>
      <div class="heading">
        <h2 id="work">Work</h2>
        <span class="count" role="status">
          {selection && (filter ? `${figure(count)} of ${figure(selection.work_total)}` : figure(count))}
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
        {feed.control && (
          <button class="button apart" onClick={() => begin({ kind: "add" })}>
            Add a task
          </button>
        )}
      </div>
      {problem && <Alert problem={problem} />}
      {selection &&
        (count > 0 ? (
          <Lanes selection={selection} onMore={onMore} />
        ) : (
          <p class="panel calm">{filter ? "No work matches." : 'There is no work yet. Add a task: awr add "TITLE"'}</p>
        ))}
    </section>
  )
}
