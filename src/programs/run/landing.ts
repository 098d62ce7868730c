// Brings finished work onto the integration branch. The branch moves only to a commit that has passed.
import * as Effect from "effect/Effect"
import { SourceConflict } from "../../services/domain/errors.ts"
import { lines } from "../../services/domain/text/layout.ts"
import { clip, shellWord, someOf } from "../../services/domain/text/wording.ts"
import { examineRange } from "../core/proof/audit.ts"
import { refuseCheckedOut } from "../core/run/plan.ts"
import type { Job, Run } from "./context.ts"
import { firstFailure, settleMerge, subjectOf, tipOf } from "./worktrees.ts"

/** Why the merge of `head` into `tip` may not land. If it may, the landing worktree has it as its HEAD. */
const tryMerge = Effect.fnUntraced(function* (run: Run, job: Job, tip: string, head: string) {
  const { landingRoot: root, into, settings } = run
  const worktree = run.branches.worktree(root)
  // Checks run on committed files alone, so nothing that the agent left ignored can make them pass.
  yield* worktree.reset(tip, { ignored: settings.prepare !== undefined })
  yield* worktree.merge(head, { fastForward: false })
  const { conflicts } = yield* settleMerge(run, root)
  if (conflicts.length > 0) return `It conflicts with ${into} in ${someOf(conflicts)}.`
  yield* worktree.commit(`Land ${subjectOf(job.attempt)}`)

  const marked = yield* worktree.markedSince(tip)
  if (marked.length > 0) return `Conflict markers are left in ${someOf(marked)}.`
  // This catches what was done after `done`, and ticks that were set by hand.
  const problems = yield* run.call(root, examineRange(tip)).pipe(
    Effect.map(({ problems }) => problems.map(({ path, message }) => (path ? `${path}: ${message}` : message))),
    Effect.catchAll(({ message }) => Effect.succeed([message]))
  )
  if (problems.length > 0)
    return lines(`The merged result fails the audit: ${clip(problems[0] ?? "", 300)}`, problems.slice(1, 20))
  const failure = yield* firstFailure(run, job, root, [
    ...(settings.prepare ? [settings.prepare] : []),
    ...settings.commands
  ])
  return failure && lines(`After merging with ${into}, ${failure.what}.`, failure.output || undefined)
})

const mergeAndMove = Effect.fnUntraced(function* (run: Run, job: Job) {
  const { branches, into } = run
  const head = yield* branches.worktree(job.attempt.worktree).head
  // Another runner may move the branch while the checks run.
  for (;;) {
    const tip = yield* tipOf(run)
    if (yield* branches.contains(tip, head)) return { commit: tip, reason: null }
    job.step(`merging into ${into}`)
    const reason = yield* tryMerge(run, job, tip, head)
    if (reason) return { commit: null, reason }
    const commit = yield* branches.worktree(run.landingRoot).head
    yield* refuseCheckedOut(branches, into)
    if (yield* branches.move(into, commit, tip)) return { commit, reason: null }
  }
})

export const land = (run: Run, job: Job) => run.landing.withPermits(1)(mergeAndMove(run, job))

/** Makes the integration branch, or merges the user's HEAD into it. Gives its tip. */
export const mergeUsersHead = Effect.fnUntraced(function* (
  run: Pick<Run, "branches" | "into" | "call" | "landingRoot">,
  head: string
) {
  const { branches, into } = run
  const worktree = branches.worktree(run.landingRoot)
  for (;;) {
    const tip = (yield* branches.tips).get(into)
    if (tip && (yield* branches.contains(tip, head))) return tip
    yield* worktree.reset(tip ?? head)
    yield* worktree.merge(head, { fastForward: true })
    const { conflicts } = yield* settleMerge(run, run.landingRoot)
    if (conflicts.length > 0) {
      return yield* new SourceConflict({
        message: `Your HEAD conflicts with the work on ${into}, in ${someOf(conflicts)}. Nothing was run.`,
        hint: `Merge that work first: git merge ${shellWord(into)}`,
        details: { conflicts }
      })
    }
    yield* worktree.commit(`Merge ${head.slice(0, 8)} into ${into}`)
    const merged = yield* worktree.head
    if (yield* branches.move(into, merged, tip)) return merged
  }
})
