// One task's history, without AWR's bookkeeping.
import * as Effect from "effect/Effect"
import { WorkKey } from "../../../services/domain/ids.ts"
import { Attempt, isAttemptParked } from "../../../services/domain/journal/attempts.ts"
import { isLifecycle, JournalEvent } from "../../../services/domain/journal/events.ts"
import { Proof } from "../../../services/domain/proof/proof.ts"
import { StoryStep } from "../../../services/domain/report/report.ts"
import type { TaskFacts } from "../../../services/domain/report/task.ts"
import { withholdCredentials } from "../../../services/domain/secrets/screen.ts"
import { Journal } from "../../../services/Journal.ts"

const mostSteps = 25

const verbs: Readonly<Record<string, string>> = {
  "checkpoint.saved": "saved",
  "wait.opened": "asked",
  "wait.answered": "answered",
  "wait.cancelled": "withdrew a question",
  "review.changes_requested": "sent it back"
}

const wordsFor = ({ event_type: type, summary, payload }: JournalEvent) => {
  if (type === "claim.acquired") return "took it"
  if (type === "review.approved") return "approved it"
  if (type === "work.completed") return "finished it"
  if (type === "session.ended")
    return /(the work|its attempt) is \w+$/.test(summary) ? undefined : summary.replace(/^.*?'s session/, "session")
  if (type === "work.progressed" && payload["to"] === "in_progress" && payload["from"] !== "in_progress")
    return undefined
  if (verbs[type]) return `${verbs[type]}: ${summary}`
  if (type.startsWith("attempt.")) return undefined
  if (/^execution\.(succeeded|failed|abandoned)$/.test(type)) return summary
  return isLifecycle(type) && !type.startsWith("work.") ? undefined : `${type.replace(/^work\./, "")}: ${summary}`
}

/** The record tells it in two steps, where the events have one for each change of it. */
const stepsInAttempt = (attempt: Attempt, at: number, all: ReadonlyArray<Attempt>) => {
  const { number, agent_id: by, state, reason, into, started_at, ended_at, lands_only } = attempt
  const isResumed = all[at - 1]?.number === number && isAttemptParked(all[at - 1])
  const ending =
    state === "landed" ? `landed on ${into}` : `${state}: ${reason?.split("\n")[0] ?? "no reason was given"}`
  return [
    {
      at: started_at,
      by,
      text: lands_only ? "began to land it" : `${isResumed ? "went on with" : "began"} attempt ${number}`
    },
    ...(ended_at === null ? [] : [{ at: ended_at, by, text: `attempt ${number} ${ending}` }])
  ]
}

/** What a clone without the journal still knows. */
const stepsInProof = ({ at, by, review }: Proof): ReadonlyArray<StoryStep> => [
  { at, by: by.name, text: "finished it" },
  ...(review?.by && review.at
    ? [
        {
          at: review.at,
          by: review.by.name,
          text: review.state === "approved" ? "approved it" : `sent it back: ${review.text}`
        }
      ]
    : [])
]

export const storyOf = Effect.fnUntraced(function* ({ key, sessions, attempts, ending }: TaskFacts) {
  const journal = yield* Journal
  const work = WorkKey.make(key)
  const events = (yield* journal.events({ work })).toReversed()
  const waits = yield* journal.list("wait", { work })
  const actorOf = ({ payload: { actor, wait_id }, session_id }: JournalEvent) =>
    (typeof actor === "string" ? actor : undefined) ??
    waits.find(({ id }) => id === wait_id)?.replied_by?.name ??
    sessions.find(({ id }) => id === session_id)?.agent_id
  const journalled = events.flatMap((event): StoryStep | [] => {
    const text = wordsFor(event)
    return text === undefined
      ? []
      : { at: event.created_at, by: actorOf(event) ?? null, text: withholdCredentials(text) }
  })
  const proven = (ending?.proof ? stepsInProof(ending.proof) : []).filter(({ text }) =>
    journalled.every((step) => step.text !== text)
  )
  const isRunnersClaim = ({ by, text }: StoryStep) =>
    text === "took it" && attempts.some(({ agent_id }) => agent_id === by)
  const steps = [
    ...attempts.toReversed().flatMap(stepsInAttempt),
    ...journalled.filter((step) => !isRunnersClaim(step)),
    ...proven
  ].sort((a, b) => a.at - b.at)
  return { steps: steps.slice(-mostSteps), step_total: steps.length }
})
