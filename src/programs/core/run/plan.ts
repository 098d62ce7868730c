// What a run needs before it starts. Nothing here writes to Git.
import * as Effect from "effect/Effect"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { runOrder } from "../../../services/domain/run/order.ts"
import { manifestPath } from "../../../services/domain/sources/manifest.ts"
import { Work } from "../../../services/domain/sources/projection.ts"
import { type Branches, Git, type Versions } from "../../../services/Git.ts"
import { SourceIndex, type WorkFilter } from "../../../services/SourceIndex.ts"
import { takeSnapshot } from "../project/snapshot.ts"
import { manifestAt, stateAt } from "../proof/audit.ts"
import { holdingsOn } from "../sessions/holdings.ts"
import { openQuestions } from "../sessions/questions.ts"

const cannotRun = (rule: string, message: string, hint: string) =>
  new InvalidInput({ message, hint, details: { rule } })

/** The [verify] table of a commit. */
export const checksAt = Effect.fnUntraced(function* (versions: Versions, commit: string) {
  const manifest = yield* manifestAt(versions, commit)
  if (!manifest) {
    return yield* cannotRun(
      "manifest_uncommitted",
      `${manifestPath} is not committed, so a worktree would not have it.`,
      "Commit it: git add .awr && git commit"
    )
  }
  if (manifest.verify) return { manifest, settings: manifest.verify }
  const isUncommitted = (yield* (yield* SourceIndex).project).verify !== undefined
  return yield* cannotRun(
    "checks_missing",
    "A run lands only what passes the project's checks, and the committed manifest has no [verify] commands.",
    isUncommitted ? `Commit ${manifestPath}` : "Name them, and commit that: awr init --verify COMMAND --accept"
  )
})

export const refuseCheckedOut = Effect.fnUntraced(function* (branches: Branches, into: string) {
  const folder = yield* branches.checkoutOf(into)
  if (folder === undefined) return
  return yield* cannotRun(
    "into_checked_out",
    `${into} is checked out in ${folder}, and a run never moves a branch under someone's files.`,
    "Switch that checkout to another branch, or name another with --into."
  )
})

const openQueueNames = ["ready", "current", "waiting", "blocked"] as const

export const planRun = Effect.fnUntraced(function* (into: string) {
  const git = yield* Git
  const index = yield* SourceIndex
  const { project } = yield* takeSnapshot()
  const [repository, versions, branches] = [yield* git.repository, yield* git.versions, yield* git.branches]
  const head = versions && (yield* versions.resolve("HEAD"))
  if (!repository || !versions || !branches || !head) {
    return yield* cannotRun(
      "git_missing",
      "A run needs a Git repository with a commit.",
      "Make one: git init && git add -A && git commit"
    )
  }
  const { manifest, settings } = yield* checksAt(versions, head)
  if (!(yield* branches.isValidName(into)))
    return yield* cannotRun("into_invalid", `${into} is no name for a branch.`, "Give another with --into.")
  const clash = [...(yield* branches.tips).keys(), into].find(
    (name) => ["awr", "awr/task"].includes(name) || into.startsWith(`${name}/`) || name.startsWith(`${into}/`)
  )
  if (clash)
    return yield* cannotRun(
      "branch_in_the_way",
      `Git cannot make the run's branches beside one named ${clash}.`,
      "Rename that branch, or give another --into."
    )
  yield* refuseCheckedOut(branches, into)

  const committed = new Set((yield* stateAt(versions, head, manifest, project)).work.map(({ title }) => title))
  const uncommitted = (yield* index.work({ queues: openQueueNames })).filter(({ title }) => !committed.has(title))
  return { repository, versions, branches, head, settings, uncommitted }
})
export type RunPlan = Effect.Effect.Success<ReturnType<typeof planRun>>

/** Goes by this checkout, so it misses tasks that only the integration branch has. */
export const previewOrder = Effect.fnUntraced(function* (
  scope: WorkFilter,
  skipped: ReadonlyArray<Work>,
  most: number
) {
  const index = yield* SourceIndex
  const except = [
    ...skipped.map(({ external_key }) => external_key),
    ...(yield* holdingsOn(null)).keys(),
    ...(yield* openQuestions(null)).flatMap(({ work }) => work ?? [])
  ]
  return runOrder(
    yield* index.work({ ...scope, except, queues: openQueueNames }),
    yield* index.work({ queues: openQueueNames }),
    most
  )
})
