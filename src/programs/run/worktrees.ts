// The Git steps of a run that its jobs and its landings share.
import * as Effect from "effect/Effect"
import { RunFailed } from "../../services/domain/errors.ts"
import { Attempt } from "../../services/domain/journal/attempts.ts"
import { outcomeWords } from "../../services/domain/journal/executions.ts"
import { millisecondsOf, throughShell } from "../../services/domain/proof/settings.ts"
import { shortKey } from "../../services/domain/sources/projection.ts"
import { endOf } from "../../services/domain/text/output.ts"
import { clip } from "../../services/domain/text/wording.ts"
import { isA } from "../../services/matching.ts"
import { Supervisor } from "../../services/Supervisor.ts"
import { resolveConflicts } from "../core/ledger/resolve.ts"
import { uncommittedFiles } from "../core/run/task.ts"
import type { Job, Run } from "./context.ts"

export const tipOf = (run: Pick<Run, "branches" | "into">) =>
  Effect.flatMap(run.branches.tips, (tips) =>
    Effect.mapError(
      Effect.fromNullable(tips.get(run.into)),
      () =>
        new RunFailed({
          message: `The branch ${run.into} was deleted during the run.`,
          hint: "Start a new one: awr run"
        })
    )
  )

/** Settles the ledgers of a merge that is under way, and gives the files that still conflict. */
export const settleMerge = Effect.fnUntraced(function* (run: Pick<Run, "branches" | "call">, root: string) {
  const worktree = run.branches.worktree(root)
  const conflicts = yield* worktree.conflicts
  if (conflicts.length === 0) return { conflicts, isLedgerLeft: false }
  const { ok, files } = yield* Effect.orElseSucceed(run.call(root, resolveConflicts({ accept: true })), () => ({
    ok: false,
    files: []
  }))
  const settled = files.flatMap(({ path, outcome }) => (outcome === "settled" || outcome === "unmarked" ? path : []))
  yield* worktree.markResolved(settled)
  return { conflicts: conflicts.filter((path) => !settled.includes(path)), isLedgerLeft: !ok }
})

export const commitWork = Effect.fnUntraced(function* (run: Run, { worktree, branch }: Attempt, message: string) {
  const { made } = yield* run.call(worktree, uncommittedFiles)
  yield* run.branches.worktree(worktree).commit(message, { branch, except: made })
})

export const subjectOf = ({ work, title }: Attempt): string =>
  shortKey(work) === work && work !== title ? `${work}: ${clip(title)}` : clip(title)

/** Gives why the first of these shell lines to fail did so, with the end of its output. */
export const firstFailure = Effect.fnUntraced(function* (
  run: Run,
  job: Job,
  root: string,
  commands: ReadonlyArray<string>
) {
  for (const command of commands) {
    job.step(`running ${clip(command)}`)
    const ran = yield* (yield* Supervisor).execute({
      argv: throughShell(command),
      cwd: root,
      env: { ...run.env, PWD: root },
      timeoutMs: millisecondsOf(run.settings.timeout) ?? Math.max(run.timeoutMs ?? 0, leastCheckMs),
      endsGroup: true,
      onOutput: job.log
    })
    if (ran.exit_code !== 0)
      return {
        what: `${clip(command)} ${outcomeWords({ ...ran, status: "failed" })}`,
        output: endOf(ran.tail, shownOutput)
      }
  }
  return undefined
})

export const shownOutput = { lines: 40, characters: 3000 }

/** A short --timeout for the agent must not cut an ordinary check short. */
const leastCheckMs = 60_000

/** Removes a task's worktree and branch, unless either holds something that the integration branch lacks. */
export const discardIfLanded = Effect.fnUntraced(function* (run: Run, { worktree: root, branch, into }: Attempt) {
  const { branches } = run
  const tips = yield* branches.tips
  const [own, tip] = [tips.get(branch), tips.get(into)]
  if (!own || !tip || !(yield* branches.contains(tip, own))) return
  const worktree = branches.worktree(root)
  if (
    (yield* isA("directory")(root)) &&
    ((yield* worktree.head) !== own || (yield* run.call(root, uncommittedFiles)).hasWork)
  )
    return
  yield* worktree.remove
  yield* branches.remove(branch)
}, Effect.ignore)
