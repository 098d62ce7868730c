// Which work a bare `start` means.
import * as Effect from "effect/Effect"
import { Journal } from "../../../../services/Journal.ts"
import { SourceIndex, type WorkFilter } from "../../../../services/SourceIndex.ts"
import { Workspace } from "../../../../services/Workspace.ts"
import { ClaimConflict, NotFound } from "../../../../services/domain/errors.ts"
import type { OnBranch } from "../../../../services/domain/ids.ts"
import { describeHolder, type Holding } from "../../../../services/domain/journal/claims.ts"
import { shortKey, type Work } from "../../../../services/domain/sources/projection.ts"
import { lateRank } from "../../../../services/domain/sources/vocabulary.ts"
import { someOf } from "../../../../services/domain/text/wording.ts"
import { keyWord } from "../../project/lookup.ts"
import type { Identified } from "../caller.ts"
import { holdingsOn } from "../holdings.ts"
import { openQuestions } from "../questions.ts"

/** Parked work, else the first executable item, else the first ready one, else one that was left in progress. Optional work is last. */
export const firstFree = Effect.fnUntraced(function* (branch: OnBranch, scope: WorkFilter = {}) {
  const index = yield* SourceIndex
  const { checkout } = yield* Workspace
  const except = [
    ...(yield* holdingsOn(branch)).keys(),
    ...(yield* openQuestions(branch)).flatMap(({ work }) => work ?? [])
  ]
  const parked = (yield* (yield* Journal).list("parking", { open: true, branch })).filter(
    ({ work }) => scope.keys?.includes(work) ?? true
  )
  const queues = ["ready", "current"] as const
  const preferences: ReadonlyArray<WorkFilter> = [
    // What was parked here may have left its changes in this very folder.
    { keys: parked.filter((parking) => parking.checkout === checkout).map(({ work }) => work), queues },
    { keys: parked.map(({ work }) => work), queues },
    { executable: true, rankBelow: lateRank },
    { queues: ["ready"], exceptKind: "intake", rankBelow: lateRank },
    { queues: ["current"], exceptKind: "intake", rankBelow: lateRank },
    { queues, exceptKind: "intake" },
    { queues: ["ready"] },
    { queues: ["current"] }
  ]
  for (const filter of preferences.filter(({ keys }) => keys?.length !== 0)) {
    const [work] = yield* index.work({ ...scope, ...filter, except }, { limit: 1 })
    if (work) return work
  }
  return undefined
})

interface Held extends Holding {
  readonly work: Work
}

const heldWork = Effect.fnUntraced(function* (branch: OnBranch) {
  const holdings = yield* holdingsOn(branch)
  const items = yield* (yield* SourceIndex).work({ keys: [...holdings.keys()] })
  return items.flatMap((work): ReadonlyArray<Held> => {
    const holding = holdings.get(work.external_key)
    return holding && work.queue !== "closed" ? [{ ...holding, work }] : []
  })
})

const takeOverHint = ({ work }: Held) =>
  `To carry on from their checkpoint: awr start ${keyWord(work.external_key)} --take-over`

/** A new conversation may be the same person going on with that work, or a second pair of hands. Only they know. */
const leftHere = (left: Held, free: Work | undefined) =>
  new ClaimConflict({
    message: `Nothing was claimed: ${shortKey(left.work.external_key)} (${left.work.title}) is under way here, held by ${describeHolder(left)}.`,
    hint: `${takeOverHint(left)}${free ? `\nTo start the next item instead: awr start ${keyWord(free.external_key)}` : ""}`,
    details: { work: left.work.external_key, holder: left.session.agent_id, next_work: free?.external_key ?? null }
  })

/** The work for a caller that has none and named none. */
export const chooseWork = Effect.fnUntraced(function* (who: Identified, branch: OnBranch, takeOver: boolean) {
  const { checkout } = yield* Workspace
  const held = yield* heldWork(branch)
  const orphan = held.find(({ session, gone }) => gone && session.checkout === checkout)
  if (orphan && who.caller.kind !== "agent") return orphan.work
  const left = held.filter(
    ({ session, silent }) => session.checkout === checkout && (silent || session.caller.kind === "person")
  )
  if (takeOver && held.length > 0) {
    const [only, ...others] = left.length > 0 ? left : held
    if (only && others.length === 0) return only.work
    const keys = someOf(held.map(({ work }) => shortKey(work.external_key)))
    return yield* new ClaimConflict({
      message: `Several items are held: ${keys}.`,
      hint: "Name one: awr start KEY --take-over"
    })
  }

  const free = yield* firstFree(branch)
  if (left[0] && who.caller.kind === "conversation") return yield* leftHere(left[0], free)
  if (free) return free
  const { total, queues } = yield* (yield* SourceIndex).overview
  if (total === (queues["closed"] ?? 0))
    return yield* new NotFound({ message: "There is no open work.", hint: "Add a task: awr start --new TITLE" })
  const [other] = [...left, ...held]
  return yield* new NotFound({
    message: `No work is free: ${other ? `${shortKey(other.work.external_key)} is held by ${describeHolder(other)}, and the rest` : "all of it"} is held, waiting or blocked.`,
    hint: `See why: awr status${other ? `\n${takeOverHint(other)}` : ""}`
  })
})
