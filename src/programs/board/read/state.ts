// The cheap first look, which tells whether anything on the board can have changed.
import * as Effect from "effect/Effect"
import { hashOf } from "../../../services/domain/hash.ts"
import { takeSnapshot } from "../../core/project/snapshot.ts"
import { findBranch } from "../../core/sessions/branches.ts"
import { holdingsOn } from "../../core/sessions/holdings.ts"
import { openQuestions } from "../../core/sessions/questions.ts"
import { readJobs } from "./jobs.ts"

export const readBoardState = Effect.gen(function* () {
  const snapshot = yield* takeSnapshot()
  const branch = yield* findBranch()
  const holdings = yield* holdingsOn(branch.id)
  const jobs = yield* readJobs
  // The queues change without a source when a deferral ends.
  const planVersion = hashOf([snapshot.project, snapshot.sources, snapshot.stamp, snapshot.overview.queues])
  // Claims expire, and holders and runners fall silent, without any event.
  const presence = [...holdings].map(([key, { silent, gone }]) => [key, silent, gone])
  return {
    snapshot,
    branch,
    holdings,
    jobs,
    questions: yield* openQuestions(branch.id),
    planVersion,
    version: hashOf([planVersion, snapshot.revision, presence, jobs.map(({ state }) => state)])
  }
})

export type BoardState = Effect.Effect.Success<typeof readBoardState>
