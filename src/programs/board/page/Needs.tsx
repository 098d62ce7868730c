import type { Need } from "../model.ts"
import { Age, Command, Paged } from "./parts.tsx"
import { linkTo } from "./place.ts"
import { figure } from "./words.ts"

const kinds: Record<Need["kind"], { name: string; tone: string }> = {
  question: { name: "Question", tone: "current" },
  review: { name: "Review", tone: "waiting" },
  blocker: { name: "Blocker", tone: "blocked" },
  failed_run: { name: "Failed run", tone: "blocked" },
  silent_holder: { name: "Silent", tone: "waiting" },
  gap: { name: "Gap", tone: "dropped" }
}

export const NeedRow = ({ need: { kind, work, text, since, command }, now }: { need: Need; now: number }) => (
  <li class="need">
    <span class={`pill ${kinds[kind].tone}`}>{kinds[kind].name}</span>
    <div class="what">
      <p>{text}</p>
      {work && (
        <a href={linkTo({ item: work.key })} data-stop>
          <span class="key">{work.label}</span> {work.title}
        </a>
      )}
    </div>
    {since !== undefined && <Age at={since} now={now} />}
    <Command text={command} />
  </li>
)

/** Each kind is paged apart, so that a hundred blockers cannot hide one failed run. */
export const Needs = ({ needs, now }: { needs: ReadonlyArray<Need>; now: number }) => (
  <section aria-labelledby="needs">
    <div class="heading">
      <h2 id="needs">Needs you</h2>
      <span class="count">{figure(needs.length)}</span>
    </div>
    <div class="panel">
      {needs.length === 0 && (
        <p class="calm dotted verified">No questions, blockers, failed runs, silent holders or gaps.</p>
      )}
      {Object.keys(kinds).map((kind) => {
        const all = needs.filter((need) => need.kind === kind)
        return (
          all.length > 0 && (
            <Paged key={kind} all={all} first={kind === "question" ? 8 : 3} class="rows">
              {(need) => <NeedRow key={need.command + need.text} need={need} now={now} />}
            </Paged>
          )
        )
      })}
    </div>
  </section>
)
