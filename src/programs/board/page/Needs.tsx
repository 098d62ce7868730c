import type { Need } from "../model.ts"
import { Offers } from "./Actions.tsx"
import { useBoard } from "./board.ts"
import { Output } from "./Output.tsx"
import { Age, Command, Paged, WorkLink } from "./parts.tsx"
import { go, linkTo } from "./place.ts"
import { figure } from "./words.ts"

const kinds: Record<Need["kind"], { name: string; tone: string; by?: string }> = {
  question: { name: "Question", tone: "current", by: "asked by" },
  review: { name: "Review", tone: "waiting", by: "finished by" },
  blocker: { name: "Blocker", tone: "blocked" },
  failed_run: { name: "Failed run", tone: "blocked", by: "run by" },
  silent_holder: { name: "Silent", tone: "waiting" },
  run: { name: "Run", tone: "waiting" },
  merge: { name: "Merge", tone: "verified" },
  gap: { name: "Gap", tone: "dropped" }
}

/** Gaps can wait, and must not push a run out of sight. */
const firstShown: Partial<Record<string, number>> = { question: 8, gap: 1 }

export const NeedRow = ({ need: { kind, work, text, by, since, command, offers = [], run } }: { need: Need }) => (
  <li class="need">
    <span class={`pill ${kinds[kind].tone}`}>{kinds[kind].name}</span>
    <div class="what">
      <p>{text}</p>
      {work && <WorkLink work={work} />}
      {by && (
        <span class="by" title={by}>
          {kinds[kind].by} {by}
        </span>
      )}
    </div>
    {since !== undefined && <Age at={since} />}
    {useBoard().feed.control && offers.length > 0 ? (
      <Offers offers={offers} urgent>
        {kind === "review" && work && (
          <a class="button main" href={linkTo({ item: work.key })}>
            See changes<span class="unseen"> of {work.label}</span>
          </a>
        )}
      </Offers>
    ) : (
      <Command text={command} />
    )}
    {run && <Output of={{ run }} />}
  </li>
)

/** Each kind is paged apart, so that a hundred blockers cannot hide one failed run. A search leaves the questions. */
export const Needs = ({ needs, onlyQuestions }: { needs: ReadonlyArray<Need>; onlyQuestions: boolean }) => {
  const shown = needs.filter(({ kind }) => !onlyQuestions || kind === "question")
  return (
    <section aria-labelledby="needs">
      <div class="heading">
        <h2 id="needs">Needs you</h2>
        <span class="count">{figure(needs.length)}</span>
        {shown.length < needs.length && (
          <button class="copy" onClick={() => go({ q: undefined })}>
            Clear the search to see {shown.length > 0 ? "all" : "what"}
          </button>
        )}
      </div>
      {(shown.length > 0 || !onlyQuestions) && (
        <div class="panel">
          {needs.length === 0 && <p class="calm dotted verified">Nothing needs you.</p>}
          {Object.keys(kinds).map((kind) => {
            const all = shown.filter((need) => need.kind === kind)
            return (
              all.length > 0 && (
                <Paged key={kind} all={all} first={firstShown[kind] ?? 3} class="rows">
                  {(need) => <NeedRow key={need.command + need.text} need={need} />}
                </Paged>
              )
            )
          })}
        </div>
      )}
    </section>
  )
}
