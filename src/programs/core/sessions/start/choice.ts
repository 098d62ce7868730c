// Which work a bare `start` means.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CallerIdentity } from "../../../../services/Call.ts"
import { Journal } from "../../../../services/Journal.ts"
import { SourceIndex, type WorkFilter } from "../../../../services/SourceIndex.ts"
import { Workspace } from "../../../../services/Workspace.ts"
import { ClaimConflict, NotFound } from "../../../../services/domain/errors.ts"
import type { OnBranch } from "../../../../services/domain/ids.ts"
import { describeHolder, type Holding } from "../../../../services/domain/journal/claims.ts"
import { shortKey, type Work } from "../../../../services/domain/sources/projection.ts"
import { lateRank } from "../../../../services/domain/sources/vocabulary.ts"
import { plural, someOf } from "../../../../services/domain/text/wording.ts"
import { hasChanges, sinceSave, type SinceSave } from "../../context/since-save.ts"
import { keyWord } from "../../project/lookup.ts"
import type { Identified } from "../caller.ts"
import { holdingsOn } from "../holdings.ts"
import { openQuestions } from "../questions.ts"

/** Parked work, else the first executable item, else the first ready one, else one that was left in progress. Optional work is last. */
export const firstFree = Effect.fnUntraced(function* (branch: OnBranch, scope: WorkFilter = {}) {
  const index = yield* SourceIndex
  const { checkout } = yield* Workspace
  const except = [
    ...(scope.except ?? []),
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

/** What a bare `start` would take. Work that someone else owns comes last. */
export const nextFor = Effect.fnUntraced(function* (agent: string, branch: OnBranch, tags?: ReadonlyArray<string>) {
  // A conversation works for its user.
  const { agent: named, user } = yield* CallerIdentity
  const freeFor = [agent, named ?? user]
  return (yield* firstFree(branch, { tags, freeFor })) ?? (yield* firstFree(branch, { tags }))
})

export const Outlook = Schema.Literal("nothing_left", "wait_for_others")

/** For a caller that finds no work free: whether any is still open. */
export const outlookFor = Effect.fnUntraced(function* (scope: WorkFilter) {
  const open = yield* (yield* SourceIndex).countWork({ ...scope, queues: ["ready", "current", "waiting", "blocked"] })
  return open > 0 ? ("wait_for_others" as const) : ("nothing_left" as const)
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

/** For a conversation that has had no work yet: another's work in this checkout that has left changes in it. */
export const unfinishedHere = Effect.fnUntraced(function* (
  who: Pick<Identified, "caller" | "latest">,
  branch: OnBranch,
  except?: Work
) {
  if (who.caller.kind !== "conversation" || who.latest) return undefined
  const { checkout } = yield* Workspace
  const held = (yield* heldWork(branch)).find(
    ({ session, work }) => session.checkout === checkout && work.id !== except?.id
  )
  const since = held && (yield* sinceSave(held.session))
  return held && since && (hasChanges(since) || since.earlier_files.length > 0) ? { ...held, since } : undefined
})

const changedIn = ({ files, earlier_files, commit_total }: SinceSave) =>
  someOf([...files.map(({ path }) => path), ...earlier_files]) || plural(commit_total, "commit")

export const describeUnfinished = ({ since, ...held }: Held & { readonly since: SinceSave }) =>
  `This checkout has the unfinished changes of ${shortKey(held.work.external_key)}, held by ${describeHolder(held)}: ${changedIn(since)}.`

/** A new conversation may be the same person going on with that work, or a second pair of hands. Only they know. */
const leftHere = (left: Held, free: Work | undefined, changes?: string) =>
  new ClaimConflict({
    message: `Nothing was claimed: ${shortKey(left.work.external_key)} (${left.work.title}) is under way here, held by ${describeHolder(left)}.${changes ? ` Its unfinished changes are in this checkout: ${changes}.` : ""}`,
    hint: `${takeOverHint(left)}${free ? `\nTo start the next item instead: awr start ${keyWord(free.external_key)}` : ""}`,
    details: { work: left.work.external_key, holder: left.session.agent_id, next_work: free?.external_key ?? null }
  })

/** The work for a caller that has none and named none. */
export const chooseWork = Effect.fnUntraced(function* (
  who: Identified,
  branch: OnBranch,
  takeOver: boolean,
  tags?: ReadonlyArray<string>
) {
  const { checkout } = yield* Workspace
  const held = yield* heldWork(branch)
  const orphan = held.find(({ session, gone }) => gone && session.checkout === checkout)
  if (orphan && !tags && who.caller.kind !== "agent") return orphan.work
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

  const free = yield* nextFor(who.agent_id, branch, tags)
  const unfinished = yield* unfinishedHere(who, branch)
  if (unfinished) return yield* leftHere(unfinished, free, changedIn(unfinished.since))
  if (left[0] && who.caller.kind === "conversation") return yield* leftHere(left[0], free)
  if (free) return free
  const details = { state: yield* outlookFor({ tags }) }
  if (details.state === "nothing_left") {
    const message = `There is no open work${tags ? ` with the tag ${tags.join(" or ")}` : ""}.`
    return yield* new NotFound({ message, hint: "Add a task: awr start --new TITLE", details })
  }
  const [other] = [...left, ...held]
  return yield* new NotFound({
    message: `No work is free: ${other ? `${shortKey(other.work.external_key)} is held by ${describeHolder(other)}, and the rest` : "all of it"} is held, waiting or blocked.`,
    hint: `See why: awr status${other ? `\n${takeOverHint(other)}` : ""}`,
    details
  })
})
