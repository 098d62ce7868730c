// Which task a runner takes next. Choosing it and recording the attempt are one transaction, so no two runners choose alike.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { basename, join } from "node:path"
import { Attempt, isAttemptOpen } from "../../../services/domain/journal/attempts.ts"
import { pathsOverlap } from "../../../services/domain/run/overlap.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { slugOf } from "../../../services/domain/text/wording.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex, type WorkFilter } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { holdingsOn } from "../sessions/holdings.ts"
import { firstFree } from "../sessions/start/choice.ts"
import { commit } from "../writes/commit.ts"
import { isRunnerAlive, latestAttempts, recordAttempt } from "./attempts.ts"

export interface Runner {
  readonly id: string
  /** Each task's agent is named after this and the task. */
  readonly agent: string
  readonly into: string
  readonly scope: WorkFilter
  /** The project's folder in the worktree of this name. */
  readonly rootOf: (worktree: string) => string
  readonly logFolder: string
}

export interface Choice {
  readonly branches: ReadonlySet<string>
  readonly except: ReadonlyArray<string>
  /** Take no task but these. */
  readonly keys: ReadonlyArray<string> | undefined
}

/** Its agent finished it, and nothing holds it any more: it has been approved since, or its runner was stopped. */
const awaitsLanding = Effect.fnUntraced(function* ({ work, state, checkout }: Attempt) {
  if (state === "landed") return false
  const outcome = Option.getOrUndefined(yield* (yield* Journal).get("outcome", work))
  return outcome?.state === "completed" && outcome.checkout === checkout && outcome.proof?.review?.state !== "waiting"
})

const firstBeside = Effect.fnUntraced(function* (underWay: ReadonlyArray<string>, scope: WorkFilter) {
  const keys = [...underWay, ...(yield* holdingsOn(null)).keys()]
  const taken = (yield* (yield* SourceIndex).work({ keys })).flatMap(({ paths }) => paths)
  const except = [...(scope.except ?? [])]
  for (;;) {
    const work = yield* firstFree(null, { ...scope, except })
    if (!work || !pathsOverlap(work.paths, taken)) return work
    except.push(work.external_key)
  }
})

const numberAfter = (last: Attempt | undefined) =>
  !last || last.state === "stuck" || last.state === "landed" ? 1 : last.number + Number(last.state === "failed")

const openAttempt = Effect.fnUntraced(function* (
  runner: Runner,
  task: Pick<Attempt, "work" | "title" | "lands_only">,
  earlier: Attempt | undefined
) {
  const journal = yield* Journal
  const id = yield* journal.newId
  const label =
    slugOf(shortKey(task.work) === task.work ? task.work : task.title)
      .slice(0, 24)
      .replace(/-$/, "") || "task"
  const name = `${label}-${id.slice(-5).toLowerCase()}`
  const { branch, worktree, checkout } = earlier ?? {
    branch: `awr/task/${name}`,
    worktree: runner.rootOf(`awr-${name}`)
  }
  return yield* recordAttempt({
    ...{ id, run_id: runner.id, machine: (yield* Workspace).machine, ...task, number: numberAfter(earlier) },
    // The name is the agent's identity, so no two tasks may share one.
    agent_id: `${runner.agent}-${basename(branch)}`,
    ...{ branch, into: runner.into, worktree, ...(checkout !== undefined && { checkout }) },
    log: join(runner.logFolder, `${name}.log`),
    ...{ state: "working", reason: null, commit: null, tokens: null, cost_usd: null },
    started_at: yield* journal.now,
    ended_at: null
  })
})

/** Call it in a checkout of the integration branch. An attempt goes on in the worktree of the last, unless that landed. */
export const takeNext = (runner: Runner, { branches, except, keys }: Choice) =>
  commit({ name: "run", input: {} }, () =>
    Effect.gen(function* () {
      const unlanded = (yield* latestAttempts).filter(({ state }) => state !== "landed")
      const busy = yield* Effect.filter(unlanded, (attempt) =>
        attempt.run_id === runner.id ? Effect.succeed(isAttemptOpen(attempt)) : isRunnerAlive(attempt)
      )
      const passedOver = [...except, ...busy.map(({ work }) => work)]
      const ours = unlanded.filter(({ branch, into }) => branches.has(branch) && into === runner.into)

      const finished = yield* Effect.findFirst(
        ours.filter(({ work }) => !passedOver.includes(work)),
        awaitsLanding
      )
      if (Option.isSome(finished)) {
        const { work, title } = finished.value
        return { attempt: yield* openAttempt(runner, { work, title, lands_only: true }, finished.value) }
      }

      const underWay = busy.filter(isAttemptOpen).map(({ work }) => work)
      const work = yield* firstBeside(underWay, { ...runner.scope, except: passedOver, ...(keys && { keys }) })
      if (!work) return { attempt: undefined }
      const earlier = ours.find((attempt) => attempt.work === work.external_key)
      return { attempt: yield* openAttempt(runner, { work: work.external_key, title: work.title }, earlier) }
    })
  )
