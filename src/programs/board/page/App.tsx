import { useEffect, useState } from "preact/hooks"
import type { Acted, Frozen, Pulse } from "../model.ts"
import { ActionForm, Done } from "./Actions.tsx"
import { BoardContext, type Intent, useAnswer } from "./board.ts"
import { type Feed, problemsOf, type View } from "./feed.ts"
import { Goals } from "./Goals.tsx"
import { type FirstResult, Header } from "./Header.tsx"
import { ItemSheet } from "./ItemSheet.tsx"
import { Run } from "./Jobs.tsx"
import { onShortcut } from "./keys.ts"
import { useCards, Work } from "./Lanes.tsx"
import { Needs } from "./Needs.tsx"
import { Alert } from "./parts.tsx"
import { type Place, usePlace } from "./place.ts"
import { Report } from "./Report.tsx"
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

interface OverviewProps {
  pulse: Pulse
  place: Place
  first?: { what: FirstResult; done: () => void }
}

const Overview = ({ pulse, place: { q = "", goal }, first }: OverviewProps) => {
  const query = q.trim()
  const [work, { value }] = [useCards(query, goal), useAnswer("goals", {}, pulse.plan_version)]
  const goals = value?.goals ?? []
  const goalTitle = goals.find(({ key }) => key === goal)?.title ?? goal
  useEffect(() => {
    if (!first || work.isLoading) return
    const card = document.querySelector<HTMLElement>(".card")
    card?.focus()
    if (first.what === "open") card?.click()
    first.done()
  })
  return (
    <>
      <Needs needs={pulse.needs} onlyQuestions={query !== ""} />
      {pulse.jobs.length > 0 && query === "" && <Run jobs={pulse.jobs} />}
      <Work {...work} filter={[query && `“${query}”`, goalTitle].filter(Boolean).join(" in ")} />
      {goals.length > 0 && <Goals goals={goals} chosen={goal} />}
    </>
  )
}

export const App = ({ feed }: { feed: Feed }) => {
  const [view, setView] = useState<View>({ now: 0 })
  const [intent, begin] = useState<Intent>()
  const [acted, setActed] = useState<Acted>()
  const [first, setFirst] = useState<FirstResult>()
  const place = usePlace()
  useEffect(() => {
    addEventListener("keydown", onShortcut)
    feed.follow(setView)
  }, [])

  const { pulse } = view
  useEffect(() => {
    const waiting = pulse?.needs.length ? `(${pulse.needs.length}) ` : ""
    if (pulse) document.title = `${waiting}${pulse.project} · AWR board`
  }, [pulse])

  const done = <Done acted={acted} onClose={() => setActed(undefined)} />
  return (
    <BoardContext.Provider value={{ feed, view, begin }}>
      <Header place={place} onFirst={(what) => place.report === undefined && setFirst(what)} />
      <main>
        {problemsOf(view).map((problem) => (
          <Alert problem={problem} />
        ))}
        {!view.problem && !pulse && <p class="calm">Reading the project…</p>}
        {feed.frozen && <LeftOut frozen={feed.frozen} />}
        {pulse &&
          (place.report === undefined ? (
            <Overview pulse={pulse} place={place} first={first && { what: first, done: () => setFirst(undefined) }} />
          ) : (
            <Report since={place.report} />
          ))}
        {/* Nothing outside an open item can be read out or pressed. */}
        {pulse && place.item !== undefined ? <ItemSheet itemKey={place.item}>{done}</ItemSheet> : done}
        {intent && <ActionForm intent={intent} onClose={() => begin(undefined)} onDone={setActed} />}
      </main>
      {pulse && <Shortcuts />}
    </BoardContext.Provider>
  )
}
