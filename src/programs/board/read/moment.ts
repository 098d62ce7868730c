// The cheap first look, which tells whether anything on the board can have changed.
import * as Effect from "effect/Effect"
import { hashOf } from "../../../services/domain/hash.ts"
import { findBranch } from "../../operations/branches.ts"
import { holdingsOn } from "../../operations/holdings.ts"
import { openQuestions } from "../../operations/questions.ts"
import { takeSnapshot } from "../../operations/snapshot.ts"

export const takeMoment = Effect.gen(function* () {
  const snapshot = yield* takeSnapshot()
  const branch = yield* findBranch()
  const holdings = yield* holdingsOn(branch.id)
  const planVersion = hashOf([snapshot.project, snapshot.sources, snapshot.stamp])
  // Claims expire and holders fall silent without any event.
  const presence = [...holdings].map(([key, { silent, gone }]) => [key, silent, gone])
  return {
    snapshot,
    branch,
    holdings,
    questions: yield* openQuestions(branch.id),
    planVersion,
    version: hashOf([planVersion, snapshot.revision, presence])
  }
})

export type Moment = Effect.Effect.Success<typeof takeMoment>
