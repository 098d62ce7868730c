// Keeps each history with its task while the ledgers are edited.

import * as Effect from "effect/Effect"
import { Journal, type RecordFilter } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import type { Task } from "../../../services/domain/identity/following.ts"
import type { Stake } from "../../../services/domain/identity/matching.ts"
import {
  hasTrustedKey,
  isAmongRepeated,
  isSameSpot,
  repeatedTitles,
  type Doubt,
  type Listed
} from "../../../services/domain/identity/placements.ts"
import type { WorkKey } from "../../../services/domain/ids.ts"
import { put, type Anchor } from "../../../services/domain/journal/records.ts"
import { criteriaHash } from "../../../services/domain/readiness/outline.ts"
import { adapterTraits, type Project } from "../../../services/domain/sources/manifest.ts"
import { covers } from "../../../services/domain/sources/source-paths.ts"
import { clip, someOf } from "../../../services/domain/text/wording.ts"
import { knownProofs } from "../../../services/proofs.ts"
import { markSources } from "./source-marks.ts"

const ledgersHash = (marks: ReadonlyArray<{ readonly id: string; readonly fingerprint: string | null }>) =>
  hashOf(marks.map(({ id, fingerprint }) => `${id} ${fingerprint}`).sort())

/** The titles that other checkouts have taken or ended work under since a revision. */
const foreignAnchors = Effect.fnUntraced(function* (changedAfter: number) {
  const journal = yield* Journal
  const { checkout } = yield* Workspace
  const records = [
    ...(yield* journal.list("session", { changedAfter })),
    ...(yield* journal.list("outcome", { changedAfter })).map((it) => ({ ...it, work: it.id }))
  ]
  return records.flatMap(({ work, anchor, ...record }) =>
    record.checkout !== checkout && work && anchor ? { work, anchor } : []
  )
})

/** Past this many, the look is noted, so that the next one can start there. */
const mostRechecked = 50

/** Whether tasks have to be followed although no source has changed here. It is asked by every command. */
export const isFollowingDue = Effect.fnUntraced(function* (isShared: boolean) {
  const index = yield* SourceIndex
  const followed = yield* index.followed
  if (!followed || !isShared) return !followed
  const foreign = yield* foreignAnchors(followed.revision)
  const items = new Map(
    (yield* index.work({ keys: foreign.map(({ work }) => work) })).map((it) => [it.external_key, it])
  )
  const agrees = ({ work, anchor }: (typeof foreign)[number]) =>
    items.get(work)?.title === anchor.title && items.get(work)?.section === anchor.section
  return foreign.length > mostRechecked || !foreign.every(agrees)
})

export const sightingOf = (
  task: string,
  { key = task, title, path, section }: Anchor,
  { sources }: Project
): Listed => {
  const source = sources.find((it) => it.domain === "ledger" && covers(it.path, path))
  const list = source && adapterTraits[source.adapter].folder ? source.path : path
  return {
    key,
    title,
    path: list,
    section,
    closed: false,
    archived: false,
    trusted: hasTrustedKey(source?.adapter, { key, title })
  }
}

const knownTasks = Effect.gen(function* () {
  const journal = yield* Journal
  const { checkout } = yield* Workspace
  const project = yield* (yield* SourceIndex).project
  const { filed } = yield* journal.taskNames
  const placements = yield* journal.list("placement")
  const outcomes = yield* journal.list("outcome", { open: true })
  const stakes = new Map<string, Stake>(
    outcomes.map(({ id, state }) => [filed(id), state === "blocked" ? "active" : "ended"])
  )
  for (const kind of ["claim", "parking", "wait"] as const) {
    for (const { work } of yield* journal.list(kind, { open: true })) if (work) stakes.set(filed(work), "active")
  }

  const recorded = new Set(yield* journal.tasks)
  const { landings } = yield* knownProofs
  const landed = new Map<string, boolean>(
    outcomes.flatMap(({ id, proof }) => {
      const state = landings[proof?.id ?? ""]?.state ?? "unknown"
      return state === "unknown" ? [] : [[filed(id), state === "landed"] as const]
    })
  )
  const sightings = new Map<string, Array<{ readonly seen: Listed; readonly isHere: boolean }>>()
  const sight = (task: string, seen: Listed, where: string) => {
    const sighting = { seen, isHere: where === checkout }
    if (!sightings.get(task)?.push(sighting)) sightings.set(task, [sighting])
  }
  // The tasks that stand in some ledger come first, so that a recurring title is taken for its latest time.
  const standingFirst = placements.toSorted((a, b) => Number(a.key === null) - Number(b.key === null))
  for (const placement of standingFirst) sight(placement.task, placement.last_seen, placement.checkout)
  for (const { work, anchor, ...record } of [
    ...(yield* journal.list("session")),
    ...outcomes.map((it) => ({ ...it, work: it.id }))
  ]) {
    if (!work || !anchor) continue
    recorded.add(filed(work))
    sight(filed(work), sightingOf(filed(work), anchor, project), record.checkout)
  }

  const own = new Map(placements.filter((it) => it.checkout === checkout).map((it) => [it.task, it]))
  return [...new Set([...sightings.keys(), ...recorded])].map((task): Task => {
    const all = sightings.get(task) ?? []
    const here = all.filter(({ isHere }) => isHere)
    return {
      task,
      stake: stakes.get(task) ?? "idle",
      placement: own.get(task),
      hasLanded: landed.get(task),
      sightings: (here.length > 0 ? here : all).map(({ seen }) => seen),
      isForeign: all.length > 0 && here.length === 0,
      isBlank: !recorded.has(task)
    }
  })
})

/**
 * Records where tasks stand now, and then marks the changed sources. Call it in a transaction under the index's lock.
 * `keep` is for when that has committed.
 */
export const followIdentities = Effect.fnUntraced(function* (isShared: boolean) {
  const index = yield* SourceIndex
  const journal = yield* Journal
  const { checkout } = yield* Workspace
  const ledgers = (yield* index.sources).filter(({ domain }) => domain === "ledger")
  const marks = yield* journal.list("source", { key: checkout })
  const sources = ledgersHash(ledgers)
  const marked = ledgersHash(
    ledgers.map(({ id }) => ({ id, fingerprint: marks.find(({ source_id }) => source_id === id)?.fingerprint ?? null }))
  )
  const { now, keep, ...lists } = yield* index.lists
  // The kept list counts only if the journal last heard of that very one. Unchanged files need none.
  const followed = yield* index.followed
  const before = followed?.sources === marked ? lists.before : marked === sources ? now : undefined

  const repeated = repeatedTitles(now)
  const repeatedBefore = marks.toSorted((a, b) => b.changed_at - a.changed_at)[0]?.repeated_titles ?? []
  // Only their ticks show that two items of one title have changed places.
  const isTwin = isAmongRepeated(repeated)
  const isUnchanged =
    before?.length === now.length &&
    now.every((item, at) => isSameSpot(item, before[at]) && (item.closed === before[at]?.closed || !isTwin(item.title)))
  const isQuiet = now.length + (before?.length ?? 0) === 0 || (isUnchanged && !(yield* isFollowingDue(isShared)))
  const { followTasks } = yield* Effect.promise(() => import("../../../services/domain/identity/following.ts"))
  const placements = isQuiet ? [] : followTasks(checkout, yield* knownTasks, { before, now }, repeatedBefore)
  if (placements.length > 0) {
    yield* journal.record({
      event_type: "source.followed",
      summary: `Followed: ${someOf(placements.map(({ last_seen }) => clip(last_seen.title, 40)))}`,
      importance: "low",
      puts: placements.map((placement) => put("placement", placement))
    })
  }
  yield* markSources(repeated)
  return { hasMoved: placements.length > 0, keep: keep({ sources, revision: yield* journal.revision }) }
})

const placementsHere = (filter: RecordFilter = {}) =>
  Effect.flatMap(Effect.all([Journal, Workspace]), ([journal, { checkout }]) =>
    journal.list("placement", { ...filter, key: checkout })
  )

export const openDoubts = Effect.map(placementsHere({ open: true }), (placements) =>
  placements.flatMap(({ candidates, last_seen }) => candidates.map((key): Doubt => ({ key, title: last_seen.title })))
)

export const placementOf = Effect.fnUntraced(function* (work: WorkKey) {
  const { checkout } = yield* Workspace
  const { filed } = yield* (yield* Journal).taskNames
  return (yield* placementsHere({ ids: [`${checkout}/${filed(work)}`] }))[0]
})

/** A title is the criterion of work that states none. A rewording that kept its meaning leaves that work verified. */
export const outcomesAsWorded = Effect.gen(function* () {
  const outcomes = yield* (yield* Journal).list("outcome")
  const reworded = new Map((yield* placementsHere()).map((placement) => [placement.key, placement]))
  const hashOfTitle = (title: string) => criteriaHash({ title, acceptance: [] })
  return outcomes.map((outcome) => {
    const { former_titles = [], last_seen } = reworded.get(outcome.id) ?? {}
    return last_seen && former_titles.map(hashOfTitle).includes(outcome.criteria ?? "")
      ? { ...outcome, criteria: hashOfTitle(last_seen.title) }
      : outcome
  })
})
