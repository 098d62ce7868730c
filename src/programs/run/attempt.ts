// One attempt at a task, from its worktree to its landing. What comes next is read from the journal, never from an exit code.
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { RunFailed } from "../../services/domain/errors.ts"
import { Attempt } from "../../services/domain/journal/attempts.ts"
import { outcomeWords } from "../../services/domain/journal/executions.ts"
import { instructions } from "../../services/domain/run/instructions.ts"
import { lines } from "../../services/domain/text/layout.ts"
import { endOf } from "../../services/domain/text/output.ts"
import { isA } from "../../services/matching.ts"
import { changeAttempt } from "../core/run/attempts.ts"
import { noteWorktreeReady, standingOfTask, takeTask } from "../core/run/task.ts"
import { runAgent, type Spending } from "./agent.ts"
import type { Job, Run } from "./context.ts"
import { land } from "./landing.ts"
import { commitWork, firstFailure, settleMerge, subjectOf, tipOf } from "./worktrees.ts"

export interface AttemptResult extends Pick<Attempt, "reason" | "commit"> {
  /** `failed_at_once` may be the host's fault and not the task's, so the scheduler judges it. */
  readonly outcome: "landed" | "failed" | "failed_at_once" | "halted" | "in_review" | "asking" | "taken"
  readonly concerns?: string
}

/** A host that cannot reach its model may try for a while before it gives up. */
const atOnceMs = 120_000

const ended = (outcome: AttemptResult["outcome"], reason: string): AttemptResult => ({ outcome, reason, commit: null })

const readyWorktree = Effect.fnUntraced(function* (run: Run, job: Job) {
  const { id, worktree: root, branch, checkout } = job.attempt
  if (checkout !== undefined && (yield* isA("directory")(root))) return
  const worktree = run.branches.worktree(root)
  // No agent has been in one that never became ready.
  yield* worktree.remove
  yield* worktree.add(yield* tipOf(run), branch)
  const { prepare } = run.settings
  const failure = yield* firstFailure(run, job, root, prepare ? [prepare] : [])
  if (failure)
    return yield* new RunFailed({
      message: lines(`In the new worktree, ${failure.what}.`, failure.output || undefined),
      hint: ""
    })
  yield* run.call(root, noteWorktreeReady(id, prepare !== undefined))
})

/** Claims the task with all that has landed merged in. Gives its context, and the files that are left in conflict. */
const takeUp = Effect.fnUntraced(function* (run: Run, { attempt }: Job) {
  const { id, worktree: root } = attempt
  const worktree = run.branches.worktree(root)
  const take = run.call(root, takeTask(id))
  // Taking it comes first, since that takes back an earlier attempt's tick, and shows the task's own changes alone.
  const taken = (yield* worktree.isMerging) ? undefined : yield* take
  if (taken) {
    const tip = yield* tipOf(run)
    if (yield* run.branches.contains(yield* worktree.head, tip)) return { ...taken, conflicts: [] }
    yield* commitWork(run, attempt, `Unfinished: ${subjectOf(attempt)}`)
    yield* worktree.merge(tip, { fastForward: true })
  }
  const { conflicts, isLedgerLeft } = yield* settleMerge(run, root)
  if (isLedgerLeft) {
    yield* worktree.abortMerge
    return yield* new RunFailed({
      message: `Its task list conflicts with ${run.into} in a way that needs a person.`,
      hint: ""
    })
  }
  if (conflicts.length === 0) yield* commitWork(run, attempt, `Merge ${run.into}`)
  return { ...(yield* take), changes: taken?.changes ?? [], conflicts }
})

/** Gives the result, unless the task is finished and can land. */
const work = Effect.fnUntraced(function* (run: Run, job: Job, spent: Spending, onStarted: Effect.Effect<void>) {
  const { attempt } = job
  const look = run.call(attempt.worktree, standingOfTask(attempt.id))
  yield* readyWorktree(run, job)
  const found = attempt.checkout === undefined ? undefined : yield* Effect.orElseSucceed(look, () => undefined)
  if (found?.state === "finished") return found

  const { work, context, changes, failure, conflicts } = yield* takeUp(run, job)
  const before = yield* look
  const prompt = lines(
    instructions({ awr: run.command.awr, number: attempt.number, most: run.attempts, failure, conflicts }),
    "",
    context,
    changes,
    ""
  )
  job.step("working")
  yield* onStarted
  const [time, ran] = yield* Effect.timed(runAgent(run, job, { work, prompt }, spent))
  const after = yield* Effect.either(look)
  if (Either.isLeft(after)) return ended("failed", `The agent left its worktree unreadable: ${after.left.message}`)
  const { state, detail, progress } = after.right
  if (state === "finished") return after.right
  if (state === "in_review") yield* commitWork(run, attempt, subjectOf(attempt))
  if (state !== "open") return ended(state, detail)

  const isTimedOut = ran.error?.startsWith("timed out")
  const isAtOnce = !isTimedOut && progress === before.progress && Duration.toMillis(time) < atOnceMs
  const cause = ran.exit_code === 0 ? detail : isTimedOut ? ran.error : outcomeWords({ ...ran, status: "failed" })
  return ended(
    isAtOnce ? "failed_at_once" : "failed",
    lines(`The agent ${cause}.`, endOf(ran.tail, { lines: 10, characters: 1000 }) || undefined)
  )
})

/** `onStarted` is called as the agent starts, and `onFinished` once the agent is no longer needed, and the landing is still to come. */
export const attemptTask = Effect.fnUntraced(function* (
  run: Run,
  job: Job,
  spent: Spending,
  { onStarted, onFinished }: Readonly<Record<"onStarted" | "onFinished", Effect.Effect<void>>>
) {
  const { attempt } = job
  const worked = yield* Effect.catchAll(work(run, job, spent, onStarted), ({ message }) =>
    Effect.succeed(ended("failed_at_once", message))
  )
  if ("outcome" in worked) return worked
  yield* onFinished
  const committed = yield* Effect.either(commitWork(run, attempt, subjectOf(attempt)))
  if (Either.isLeft(committed)) return ended("failed", `Its changes could not be committed. ${committed.left.message}`)
  yield* run.call(attempt.worktree, changeAttempt(attempt.id, { state: "landing", ...spent }))
  job.step("waiting to land")
  const { commit, reason } = yield* land(run, job)
  const result: AttemptResult = { outcome: commit ? "landed" : "failed", reason, commit, concerns: worked.detail }
  return result
})
