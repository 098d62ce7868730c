// Keeps the jobs going until no task is free, and judges what each attempt's end means for its task and for the run.
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Queue from "effect/Queue"
import type { AwrError } from "../../services/domain/errors.ts"
import { Attempt } from "../../services/domain/journal/attempts.ts"
import { clip } from "../../services/domain/text/wording.ts"
import { type AttemptEnd, endAttempt } from "../core/run/attempts.ts"
import { takeNext } from "../core/run/next.ts"
import { addUsage, type Spending } from "./agent.ts"
import { attemptTask, type AttemptResult } from "./attempt.ts"
import type { Run } from "./context.ts"
import type { Screen } from "./screen.ts"
import { discardIfLanded, subjectOf, tipOf } from "./worktrees.ts"

export interface Limits {
  readonly jobs: number
  readonly max: number | undefined
  readonly maxTokens: number | undefined
}

/** What a run has done so far. It is whole at every moment, since a signal may end the run at any. */
export interface RunTally {
  /** The last attempt at each task that was taken. */
  readonly tasks: Map<string, Attempt & { readonly concerns?: string | undefined }>
  readonly spent: Spending
  stoppedBy: "failures" | "max" | "max_tokens" | "signal" | "error" | null
}

type News =
  | { readonly attempt: Attempt; readonly isFinished: true }
  | { readonly attempt: Attempt; readonly result: Exit.Exit<AttemptResult, AwrError>; readonly spent: Spending }

const mostFailuresInARow = 3

/** How soon an answer, an approval or an unblocking is noticed. */
const lookAgain = "2 seconds"

/** Readying a worktree may take minutes, and a landing does not wait that long. */
const mostDeference = "5 seconds"

const states = {
  landed: "landed",
  halted: "stuck",
  in_review: "waiting",
  asking: "waiting",
  taken: "stopped",
  failed_at_once: "stopped"
} as const

/** The tasks checkout follows the integration branch. */
export const followBranch = Effect.fnUntraced(function* (run: Run) {
  const tasks = run.branches.worktree(run.tasksRoot)
  const tip = yield* tipOf(run)
  if ((yield* tasks.head) !== tip) yield* tasks.reset(tip)
})

export const workThroughList = Effect.fnUntraced(function* (run: Run, limits: Limits, screen: Screen, tally: RunTally) {
  const news = yield* Queue.unbounded<News | "look again">()
  yield* Effect.forkScoped(Effect.forever(Effect.delay(news.offer("look again"), lookAgain)))
  /** The attempts that are under way, and those of them that take up one of the jobs. */
  const [open, working] = [new Set<string>(), new Set<string>()]
  /** Starting agents and landing work share this process. Agents go first, since they then run beside the landings. */
  const starting = new Set<string>()
  const noneStarting = yield* Effect.makeLatch(true)
  const allowLandings = Effect.suspend(() => (starting.size === 0 ? noneStarting.open : Effect.void))
  /** Failures that are not counted yet, because the host may be what fails. */
  const suspects: Array<Attempt> = []
  /** Tasks that have failed at once while the host was seen to work. They say nothing about it. */
  const brittle = new Set<string>()
  const isHostFailing = () => suspects.filter(({ work }) => !brittle.has(work)).length >= mostFailuresInARow
  const isOverBudget = () => (tally.spent.tokens ?? 0) >= (limits.maxTokens ?? Infinity)
  const isAtMax = () => tally.tasks.size >= (limits.max ?? Infinity)
  const failure = ({ number }: Attempt) => (isOverBudget() ? "stopped" : number >= run.attempts ? "stuck" : "failed")

  const conclude = Effect.fnUntraced(function* (
    taken: Attempt,
    ending: AttemptEnd,
    { outcome, concerns }: Partial<AttemptResult> = {}
  ) {
    yield* followBranch(run)
    const attempt = yield* run.call(run.tasksRoot, endAttempt(taken.id, ending))
    tally.tasks.set(taken.work, { ...attempt, concerns })
    const cause = attempt.reason?.split("\n")[0]
    if (attempt.state === "landed") {
      screen.say(
        attempt,
        `landed on ${run.into} at ${attempt.commit?.slice(0, 8)}${concerns ? `, with concerns: ${concerns}` : ""}`
      )
      yield* discardIfLanded(run, attempt)
    } else screen.say(attempt, `${attempt.state === "failed" ? "failed" : `is ${attempt.state}`}. ${cause}`)
    const event =
      attempt.state === "stuck" ? "stuck" : outcome === "asking" ? "question" : outcome === "in_review" && "review"
    if (event) yield* screen.notify(event, `${subjectOf(attempt)}. ${cause}`, attempt.work)
    return attempt
  })

  const countSuspects = Effect.suspend(() =>
    Effect.forEach(suspects.splice(0), (attempt) => {
      brittle.add(attempt.work)
      return conclude(attempt, { state: failure(attempt), reason: attempt.reason })
    })
  )

  const startNext = Effect.gen(function* () {
    yield* followBranch(run)
    const branches = new Set((yield* run.branches.tips).keys())
    const choice = {
      branches,
      except: suspects.map(({ work }) => work),
      keys: isAtMax() ? [...tally.tasks.keys()] : undefined
    }
    const { attempt } = yield* run.call(run.tasksRoot, takeNext(run, choice))
    if (!attempt) return false
    for (const attempts of [open, working, starting]) attempts.add(attempt.id)
    tally.tasks.set(attempt.work, attempt)
    screen.say(attempt, `started${attempt.number > 1 ? ` attempt ${attempt.number}` : ""}: ${clip(attempt.title)}`)
    const spent: Spending = { tokens: null, cost_usd: null }
    const count = yield* Effect.once(Effect.sync(() => addUsage(tally.spent, spent)))
    const onStarted = Effect.suspend(() =>
      starting.delete(attempt.id) ? Effect.asVoid(news.offer("look again")) : Effect.void
    )
    const onFinished = Effect.gen(function* () {
      starting.delete(attempt.id)
      yield* count
      yield* noneStarting.close
      yield* news.offer({ attempt, isFinished: true })
      yield* Effect.ignore(Effect.timeout(noneStarting.await, mostDeference))
    })
    yield* Effect.flatMap(screen.openJob(attempt), (job) =>
      attemptTask(run, job, spent, { onStarted, onFinished })
    ).pipe(
      Effect.scoped,
      Effect.ensuring(count),
      Effect.exit,
      Effect.flatMap((result) => news.offer({ attempt, result, spent })),
      Effect.forkScoped
    )
    return true
  })

  const hear = Effect.fnUntraced(function* (it: News) {
    const wasWorking = working.delete(it.attempt.id)
    if ("isFinished" in it) return yield* countSuspects
    for (const attempts of [open, starting]) attempts.delete(it.attempt.id)
    const result = yield* it.result
    const { outcome, reason, commit } = result
    const state = outcome === "failed" ? failure(it.attempt) : states[outcome]
    const attempt = yield* conclude(it.attempt, { state, reason, commit, ...it.spent }, result)
    if (outcome === "failed_at_once") suspects.push(attempt)
    else if (wasWorking && (outcome !== "failed" || !isHostFailing())) yield* countSuspects
  })

  for (;;) {
    while (working.size < limits.jobs && !isHostFailing() && !isOverBudget() && (yield* startNext));
    if (yield* news.isEmpty) yield* allowLandings
    if (open.size > 0) {
      for (const it of yield* news.takeBetween(1, Number.MAX_SAFE_INTEGER)) if (it !== "look again") yield* hear(it)
    } else if (suspects.length > 0 && !isHostFailing() && !isOverBudget()) yield* countSuspects
    else break
  }
  tally.stoppedBy = isHostFailing() ? "failures" : isOverBudget() ? "max_tokens" : isAtMax() ? "max" : null
}, Effect.scoped)
