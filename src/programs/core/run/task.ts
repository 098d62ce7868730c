// What a runner does and asks in a task's worktree. A task's key may differ between checkouts, so each step looks it up.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { isOutput } from "../../../services/domain/completion/source-binding.ts"
import { NotFound } from "../../../services/domain/errors.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { Attempt } from "../../../services/domain/journal/attempts.ts"
import { Work } from "../../../services/domain/sources/projection.ts"
import { lines } from "../../../services/domain/text/layout.ts"
import { clip } from "../../../services/domain/text/wording.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { keepOutputs, knownOutputs, presentByGit } from "../completion/sources.ts"
import { sinceSave, sinceSaveLines } from "../context/since-save.ts"
import { queryResult, takeSnapshot, unreadableSource } from "../project/snapshot.ts"
import { holdingOf } from "../sessions/holdings.ts"
import { openQuestions } from "../sessions/questions.ts"
import { startWork } from "../sessions/start/start.ts"
import { changeAttempt, findAttempt } from "./attempts.ts"

export interface TaskStanding {
  readonly state: "finished" | "in_review" | "asking" | "halted" | "taken" | "open"
  readonly detail: string
  /** Changes whenever the agent edits a file, commits or saves. */
  readonly progress: string
}

const stateOf = Effect.fnUntraced(function* (attempt: Attempt, work: Work) {
  const as = (state: TaskStanding["state"], detail: string) => ({ state, detail })
  const holder = (yield* holdingOf(work.external_key, null))?.session.agent_id
  if (holder && holder !== attempt.agent_id) return as("taken", `${holder} has taken it over.`)
  if (work.pending === "unmerged") return as("taken", "It was completed in another checkout.")
  if (work.status === "cancelled") return as("halted", "It was cancelled.")
  if (work.status === "blocked")
    return as("halted", `It was blocked: ${clip(work.blocker ?? "no reason is given", 1000)}`)

  // A tick or a proof file can be written by hand. Only `done` puts the proof in the journal.
  const outcome = Option.getOrUndefined(yield* (yield* Journal).get("outcome", work.external_key))
  if (
    work.status === "completed" &&
    outcome?.state === "completed" &&
    outcome.proof &&
    work.completion !== "declared"
  ) {
    const concerns = outcome.proof.concerns.map(({ kind }) => kind).join(", ")
    return work.completion === "in_review"
      ? as("in_review", `It waits for review${concerns && `: ${concerns}`}.`)
      : as("finished", concerns)
  }
  const [asked] = yield* openQuestions(null, work.external_key)
  if (asked) return as("asking", `It asks: ${clip(asked.question, 1000)}`)
  return as("open", work.status === "completed" ? "ticked the task without awr done" : "did not finish with awr done")
})

export const standingOfTask = Effect.fnUntraced(function* (id: string) {
  yield* unreadableSource(queryResult(yield* takeSnapshot())) ?? Effect.void
  const attempt = yield* findAttempt(id)
  const [work] = yield* (yield* SourceIndex).work({ keys: [attempt.work] })
  if (!work)
    return yield* new NotFound({
      message: "The task is no longer in its worktree's list.",
      hint: `Look at ${attempt.worktree}`
    })
  const saved = (yield* (yield* Journal).list("checkpoint", { work: attempt.work, limit: 1 }))[0]?.saved?.at
  const present = yield* presentByGit
  const standing: TaskStanding = {
    ...(yield* stateOf(attempt, work)),
    progress: hashOf([saved, present?.commit, present?.files])
  }
  return standing
})

/** Claims the task for the attempt's agent, and gives its context. */
export const takeTask = Effect.fnUntraced(function* (id: string) {
  yield* takeSnapshot()
  const { work, agent_id: agent, into } = yield* findAttempt(id)
  const { context, session, since_save, notes } = yield* startWork({ work, agent, redo: true })
  const rendered = context.work_context?.rendered_context
  const earlier = (yield* (yield* Journal).list("attempt", { work })).find(
    ({ state }) => state !== "working" && state !== "stopped"
  )
  return {
    work,
    context: lines(notes, rendered?.trimEnd()),
    changes: sinceSaveLines(since_save && (yield* sinceSave(session, undefined, `refs/heads/${into}`)), rendered),
    failure: earlier?.state === "failed" || earlier?.state === "stuck" ? earlier.reason : null
  }
})

/** Call it once a new worktree is prepared. What that has made is no part of the task's work. */
export const noteWorktreeReady = Effect.fnUntraced(function* (id: string, isPrepared: boolean) {
  const present = isPrepared ? yield* presentByGit : undefined
  const made = present?.files.filter(({ path }) => present.untracked.has(path)) ?? []
  yield* keepOutputs(new Map(made.map(({ path, after }) => [path, after ?? ""])), ["."])
  yield* takeSnapshot()
  return yield* changeAttempt(id, { checkout: (yield* Workspace).checkout })
})

/** The files that differ from HEAD: the work's own, and those that `prepare` or a check has made. */
export const uncommittedFiles = Effect.gen(function* () {
  const present = yield* presentByGit
  const isMade = isOutput(yield* knownOutputs)
  const files = present?.files ?? []
  const made = files.filter((file) => present?.untracked.has(file.path) && isMade(file)).map(({ path }) => path)
  return { made, hasWork: files.length > made.length }
})
