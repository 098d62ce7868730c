import type { GoalProgress } from "../model.ts"
import { Paged } from "./parts.tsx"
import { linkTo } from "./place.ts"
import { figure } from "./words.ts"

const completions = ["verified", "confirmed", "declared"] as const

const meanings = {
  verified: "Verified by a passing run",
  confirmed: "Confirmed without a run",
  declared: "Only declared in the ledger"
}

const Goal = ({ goal, chosen }: { goal: GoalProgress; chosen: boolean }) => {
  const parts = ([...completions, "open"] as const).filter((part) => goal[part] > 0)
  const showWork = () => document.getElementById("work")?.scrollIntoView({ block: "center" })
  return (
    <li>
      <a class="goal" href={linkTo({ goal: goal.key })} aria-current={chosen} onClick={showWork} data-stop>
        <span class="title">{goal.title}</span>
        <span class="bar" aria-hidden="true">
          {parts.map((part) => (
            <span key={part} class={`fill ${part}`} style={{ flexGrow: `${goal[part]}` }} />
          ))}
        </span>
        <span class="tally">
          {parts.length === 0 ? "No work is linked to it" : <b>{figure(goal.verified)} verified</b>}
          {parts.map((part) => part !== "verified" && ` · ${figure(goal[part])} ${part}`)}
        </span>
      </a>
    </li>
  )
}

export const Goals = ({ goals, chosen }: { goals: ReadonlyArray<GoalProgress>; chosen?: string }) => (
  <section aria-labelledby="goals">
    <div class="heading">
      <h2 id="goals">Goals</h2>
      <ul class="legend">
        {completions.map((part) => (
          <li key={part}>
            <span class={`fill ${part}`} /> {meanings[part]}
          </li>
        ))}
      </ul>
    </div>
    <div class="panel">
      <Paged all={goals} first={8} class="rows">
        {(goal) => <Goal key={goal.key} goal={goal} chosen={goal.key === chosen} />}
      </Paged>
    </div>
  </section>
)
