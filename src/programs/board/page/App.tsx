import { useEffect, useMemo, useState } from "preact/hooks"
import type { Card, Frozen } from "../model.ts"
import type { Feed, View } from "./feed.ts"
import { Goals } from "./Goals.tsx"
import { Header } from "./Header.tsx"
import { ItemSheet } from "./ItemSheet.tsx"
import { onShortcut } from "./keys.ts"
import { Lanes } from "./Lanes.tsx"
import { Needs } from "./Needs.tsx"
import { Alert } from "./parts.tsx"
import { usePlace } from "./place.ts"
import { allCards, matching } from "./search.ts"
import { figure } from "./words.ts"

const LeftOut = ({ frozen: { plan, items } }: { frozen: Frozen }) =>
  items.length < plan.cards.length ? (
    <p class="alert waiting">
      This snapshot lists all {figure(plan.cards.length)} items with their dependencies, but has the criteria, evidence,
      history and context of only {figure(items.length)}: those that are held or need you, and the first of each state.
      awr board shows them all.
    </p>
  ) : null

const Shortcuts = () => (
  <footer>
    <span>
      <kbd>/</kbd> search
    </span>
    <span>
      <kbd>j</kbd> <kbd>k</kbd> next, previous
    </span>
    <span>
      <kbd>h</kbd> <kbd>l</kbd> across
    </span>
    <span>
      <kbd>Enter</kbd> open
    </span>
    <span>
      <kbd>Esc</kbd> close
    </span>
  </footer>
)

export const App = ({ feed }: { feed: Feed }) => {
  const [view, setView] = useState<View>({ now: 0 })
  const { q: query = "", goal, item } = usePlace()
  useEffect(() => {
    addEventListener("keydown", onShortcut)
    feed.follow(setView)
  }, [])

  const { board, now, problem } = view
  const cards = useMemo(() => (board ? allCards(board.pulse, board.plan) : new Map<string, Card>()), [board])
  const found = useMemo(() => matching(cards.values(), query, goal), [cards, query, goal])
  const goalTitle = board?.plan.goals.find(({ key }) => key === goal)?.title ?? goal
  const filter = [query.trim() && `“${query.trim()}”`, goalTitle].filter(Boolean).join(" in ")

  useEffect(() => {
    const waiting = board?.pulse.needs.length ? `(${board.pulse.needs.length}) ` : ""
    if (board) document.title = `${waiting}${board.pulse.project} · AWR board`
  }, [board])

  return (
    <>
      <Header view={view} frozen={feed.frozen !== undefined} query={query} best={found[0]} />
      <main>
        {problem && <Alert problem={problem} />}
        {!problem && !board && <p class="calm">Reading the project…</p>}
        {board?.pulse.problems.map((fault) => (
          <Alert problem={fault} />
        ))}
        {feed.frozen && <LeftOut frozen={feed.frozen} />}
        {board && (
          <>
            {!query.trim() && <Needs needs={board.pulse.needs} now={now} />}
            <Lanes cards={found} total={cards.size} now={now} filter={filter} />
            {board.plan.goals.length > 0 && <Goals goals={board.plan.goals} chosen={goal} />}
            <ItemSheet itemKey={item} feed={feed} pulse={board.pulse} cards={cards} now={now} />
          </>
        )}
      </main>
      {board && <Shortcuts />}
    </>
  )
}
