// `awr run` from its start to its end: the checkouts that it needs, what earlier runs left, and its summing up.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import * as Struct from "effect/Struct"
import { tmpdir } from "node:os"
import { basename, dirname, join, resolve } from "node:path"
import { CallerIdentity, notify } from "../../services/Call.ts"
import { RuleViolation } from "../../services/domain/errors.ts"
import { sha256 } from "../../services/domain/hash.ts"
import { Host } from "../../services/domain/hosts/known.ts"
import { Attempt, defaultInto, runnerBeatMs, isAttemptOpen } from "../../services/domain/journal/attempts.ts"
import { millisecondsOf, VerifySettings } from "../../services/domain/proof/settings.ts"
import { Work } from "../../services/domain/sources/projection.ts"
import { shellWord, slugOf } from "../../services/domain/text/wording.ts"
import { Files } from "../../services/Files.ts"
import type { Repository } from "../../services/Git.ts"
import { Journal } from "../../services/Journal.ts"
import type { WorkFilter } from "../../services/SourceIndex.ts"
import { type Launch, Workspace } from "../../services/Workspace.ts"
import { takeSnapshot } from "../core/project/snapshot.ts"
import { endAbandonedAttempts, endAttempt, isRunnerAlive, latestAttempts, noteRunner } from "../core/run/attempts.ts"
import { checksAt, planRun, previewOrder, type RunPlan } from "../core/run/plan.ts"
import { outlookFor } from "../core/sessions/start/choice.ts"
import { runningCommand } from "../runtime/operation.ts"
import { agentCommand, withoutInherited } from "./command.ts"
import { callerFor, type Run } from "./context.ts"
import { mergeUsersHead } from "./landing.ts"
import { headline, RunOutcome, RunPreview, type Taken } from "./outcome.ts"
import { followBranch, type RunTally, workThroughList } from "./schedule.ts"
import { openScreen } from "./screen.ts"
import { discardIfLanded } from "./worktrees.ts"

export interface RunRequest {
  readonly client?: Host
  readonly command?: ReadonlyArray<string>
  readonly into?: string
  readonly tags?: ReadonlyArray<string>
  readonly agent?: string
  readonly jobs?: number
  readonly attempts?: number
  readonly timeout?: string
  readonly max?: number
  readonly max_tokens?: number
  readonly notify?: string
  readonly dry_run?: boolean
}

const outsideSandbox =
  "The runner runs the project's checks itself, so the code that an agent wrote runs outside the agent's sandbox, with your rights."

/** Not inside the project, where its tools would find the copies, nor in .git, which sandboxes deny. */
const worktreesFolder = ({ common }: Repository, root: string, env: Launch["env"]) => {
  const homes = [env["XDG_STATE_HOME"], env["LOCALAPPDATA"], env["HOME"] && join(env["HOME"], ".local/state")]
  const home = homes.find((folder) => folder && !`${folder}/`.startsWith(`${root}/`)) || tmpdir()
  return resolve(home, "awr", "worktrees", `${slugOf(basename(dirname(common)))}-${sha256(common).slice(0, 8)}`)
}

/** Ends the attempts of runners that were killed, and removes the worktrees that nothing needs any more. */
const tidyUp = Effect.fnUntraced(function* (run: Run, folder: string) {
  const { machine } = yield* Workspace
  for (const { name } of yield* (yield* Files).list(folder)) {
    const run_id = /^awr-(?:tasks|landing)\.(\w+)$/.exec(name)?.[1]
    if (run_id && !(yield* run.call(run.tasksRoot, isRunnerAlive({ run_id, machine }))))
      yield* Effect.ignore(run.branches.worktree(run.rootOf(name)).remove)
  }
  const branches = new Set((yield* run.branches.tips).keys())
  const ended = yield* run.call(run.tasksRoot, endAbandonedAttempts(branches, "Its runner was killed."))
  for (const attempt of yield* run.call(run.tasksRoot, latestAttempts))
    if (attempt.state === "landed" && branches.has(attempt.branch)) yield* discardIfLanded(run, attempt)
  return ended
})

const taskOf = ({ external_key, title }: Work) => ({ external_key, title })

const sumUp = Effect.fnUntraced(function* (run: Run, plan: RunPlan, tally: RunTally) {
  const inState = (...states: ReadonlyArray<Attempt["state"]>) =>
    [...tally.tasks.values()]
      .filter(({ state }) => states.includes(state))
      .map((attempt): Taken => ({
        ...Struct.pick(attempt, "title", "agent_id", "branch", "worktree", "log", "reason", "commit"),
        external_key: attempt.work,
        attempts: attempt.number,
        concerns: attempt.concerns ? attempt.concerns.split(", ") : []
      }))
  const [waiting, stuck] = [inState("waiting"), inState("stuck")]
  const outlook = Effect.zipRight(
    followBranch(run),
    run.call(run.tasksRoot, Effect.zipRight(takeSnapshot(), outlookFor(run.scope)))
  )
  const state = yield* Effect.orElseSucceed(outlook, () => null)
  const stopped_by = state === "nothing_left" && tally.stoppedBy?.startsWith("max") ? null : tally.stoppedBy
  const outcome: RunOutcome = {
    ok: waiting.length + stuck.length === 0 && (stopped_by === null || stopped_by === "max"),
    ...{
      dry_run: false,
      run_id: run.id,
      into: run.into,
      command: run.command.argv,
      skipped: plan.uncommitted.map(taskOf)
    },
    ...{ landed: inState("landed"), waiting, stuck, parked: inState("stopped", "failed", "working", "landing") },
    ...{ state, stopped_by, ...tally.spent },
    merge_command: (yield* run.branches.contains("HEAD", `refs/heads/${run.into}`))
      ? null
      : `git merge ${shellWord(run.into)}`
  }
  return outcome
})

/** `announce` is given the outcome if the run is cut short, and so cannot return it. */
export const runUnattended = Effect.fnUntraced(function* (input: RunRequest, announce: (outcome: RunOutcome) => void) {
  const { servicesFor, launch, catalog, display } = yield* runningCommand
  const { root, journal, journalFile } = yield* Workspace
  const identity = yield* CallerIdentity
  if (identity.work !== undefined)
    return yield* new RuleViolation({
      message: "An agent that was started for one task cannot start a run.",
      hint: "Go on with yours: awr start"
    })
  // A relative path would lead to another journal in each worktree.
  const env = {
    ...withoutInherited,
    ...(launch.env["AWR_JOURNAL"] && journal === journalFile && { AWR_JOURNAL: journalFile })
  }
  const call = callerFor(servicesFor, { ...launch, env: { ...launch.env, ...env } }, identity.user)

  const { into = defaultInto, jobs = 1, attempts = 2, timeout = "1h" } = input
  const plan = yield* planRun(into)
  const { branches, repository } = plan
  const commandFor = ({ commands }: VerifySettings) => agentCommand(input.client, input.command ?? [], commands)
  const command = yield* commandFor(plan.settings)
  const named = input.agent ?? identity.agent
  const scope: WorkFilter = {
    tags: input.tags?.length ? input.tags : undefined,
    freeFor: [named ?? identity.user, command.name],
    exceptKind: "intake"
  }
  const folder = worktreesFolder(repository, root, launch.env)
  if (input.max_tokens && !command.usage)
    yield* notify(`${command.name} reports no tokens, so --max-tokens will not stop it.`)
  if (input.dry_run) {
    const order = (yield* previewOrder(scope, plan.uncommitted, input.max ?? Infinity)).map(taskOf)
    const { commands: checks, prepare = null } = plan.settings
    const preview: typeof RunPreview.Type = {
      ...{
        ok: true,
        dry_run: true,
        into,
        command: command.argv,
        env: command.env,
        skipped: plan.uncommitted.map(taskOf)
      },
      ...{ order, checks, prepare, worktrees: folder, warning: outsideSandbox }
    }
    return preview
  }

  const id = yield* (yield* Journal).newId
  const beat = call(root, noteRunner(id, process.pid))
  yield* Effect.acquireRelease(beat, () => Effect.ignore(call(root, noteRunner(id))))
  const beating = yield* Effect.forkScoped(Effect.forever(Effect.delay(Effect.ignore(beat), runnerBeatMs)))
  const rootOf = (name: string) => join(folder, name, repository.prefix)
  const [tasksRoot, landingRoot] = [rootOf(`awr-tasks.${id}`), rootOf(`awr-landing.${id}`)]
  for (const worktree of [tasksRoot, landingRoot].map(branches.worktree))
    yield* Effect.acquireRelease(worktree.add(plan.head), () => Effect.ignore(worktree.remove))
  const { settings } = yield* checksAt(
    plan.versions,
    yield* mergeUsersHead({ branches, into, call, landingRoot }, plan.head)
  )

  const run: Run = {
    ...{ id, agent: named ?? command.name, into, scope, rootOf, logFolder: join(root, ".awr/executions/attempts") },
    ...{ command: yield* commandFor(settings), attempts, timeoutMs: millisecondsOf(timeout), settings },
    ...{ branches, catalog, tasksRoot, landingRoot, env, call, landing: yield* Effect.makeSemaphore(1) }
  }
  const screen = yield* openScreen(display, input.notify)
  yield* followBranch(run)
  for (const attempt of yield* tidyUp(run, folder))
    screen.say(attempt, "was left by a runner that is gone, and is taken up again")

  const tally: RunTally = { tasks: new Map(), spent: { tokens: null, cost_usd: null }, stoppedBy: null }
  const finish = Effect.gen(function* () {
    const outcome = yield* sumUp(run, plan, tally)
    display.live([])
    yield* screen.notify("finished", headline(outcome))
    return outcome
  })
  const cutShort = Effect.fnUntraced(function* (by: "signal" | "error") {
    tally.stoppedBy = by
    yield* Fiber.interrupt(beating)
    const reason = "The run was stopped."
    const stop = ({ id }: Attempt) => Effect.option(call(tasksRoot, endAttempt(id, { state: "stopped", reason })))
    for (const [key, attempt] of tally.tasks)
      if (isAttemptOpen(attempt))
        tally.tasks.set(
          key,
          Option.getOrElse(yield* stop(attempt), () => attempt)
        )
    announce(yield* finish)
  })
  yield* Effect.onError(
    workThroughList(run, { jobs, max: input.max, maxTokens: input.max_tokens }, screen, tally),
    // Its timeouts need a fiber that is not being interrupted.
    (cause) =>
      Effect.flatMap(
        Effect.forkDaemon(Effect.interruptible(cutShort(Cause.isInterruptedOnly(cause) ? "signal" : "error"))),
        Fiber.await
      )
  )
  return yield* finish
}, Effect.scoped)
