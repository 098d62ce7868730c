// Where AWR cannot tell whether an item is a task that it knows, someone says.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { InvalidTransition, NotFound } from "../../../services/domain/errors.ts"
import { joined, placedAt, withoutCandidate } from "../../../services/domain/identity/following.ts"
import type { Listed, Placement } from "../../../services/domain/identity/placements.ts"
import type { OnBranch, WorkKey } from "../../../services/domain/ids.ts"
import { put, type Session } from "../../../services/domain/journal/records.ts"
import { lineOf, shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import { placementOf, sightingOf } from "../project/identity.ts"
import { findWork, keyWord } from "../project/lookup.ts"
import { commit, type WriteInput } from "../writes/commit.ts"
import type { Identified } from "./caller.ts"
import { holdingsOn } from "./holdings.ts"
import { endSession } from "./lifecycle.ts"

/** The sessions in this checkout, held or parked, whose work is gone from the ledger. The caller's own comes first. */
export const sessionsWithoutWork = Effect.fnUntraced(function* (who: Identified, branch: OnBranch) {
  const journal = yield* Journal
  const { checkout } = yield* Workspace
  const parked = yield* journal.list("parking", { open: true, branch })
  const sessions = [
    ...(who.session?.status === "active" ? [who.session] : []),
    ...[...(yield* holdingsOn(branch)).values()]
      .map(({ session }) => session)
      .filter(({ id }) => id !== who.session?.id),
    ...(yield* journal.list("session", { ids: parked.map(({ session_id }) => session_id) }))
  ].filter((session) => session.checkout === checkout && session.work !== null)
  const present = yield* (yield* SourceIndex).work({ keys: sessions.flatMap(({ work }) => work ?? []) })
  return sessions.filter(({ work }) => !present.some(({ external_key }) => external_key === work))
})

export const carryOverOffer = Effect.fnUntraced(function* ({ work, anchor }: Session) {
  const placement = work ? yield* placementOf(work) : undefined
  const [candidate] = yield* (yield* SourceIndex).work({ keys: placement?.candidates.slice(0, 1) ?? [] })
  const { title, path } = placement?.last_seen ?? anchor ?? {}
  return new NotFound({
    message: `"${title}" is no longer in ${path}.${candidate ? ` It may have become "${candidate.title}" at ${lineOf(candidate)}.` : ""}`,
    hint: `To carry its checkpoints over: awr start ${candidate ? keyWord(candidate.external_key) : "KEY"} --carry-over`,
    details: { vanished: work, candidate: candidate?.external_key ?? null }
  })
})

const doubtsAbout = Effect.fnUntraced(function* (key: string) {
  const asking = yield* (yield* Journal).list("placement", { key: (yield* Workspace).checkout, open: true })
  return asking.filter(({ candidates }) => candidates.includes(key))
})

const recordPlacements = (summary: string, placements: ReadonlyArray<Placement>) =>
  Effect.flatMap(Journal, ({ record }) =>
    record({
      event_type: "source.followed",
      summary,
      importance: "low",
      puts: placements.map((it) => put("placement", it))
    })
  )

/** From now on this checkout reads the task's history as that of `work`. Nothing that was recorded is changed. */
const join = Effect.fnUntraced(function* (task: string, was: Listed, work: Work) {
  const journal = yield* Journal
  const { checkout } = yield* Workspace
  const key = work.external_key
  if ((yield* journal.count("session", { work: key })) > 0) {
    return yield* new InvalidTransition({
      message: `${shortKey(key)} has a history of its own, so it is another task than "${was.title}".`,
      hint: `See it: awr work history ${keyWord(key)}`
    })
  }
  const { now } = yield* (yield* SourceIndex).lists
  const item = now.find((it) => it.key === key) ?? { ...was, key, title: work.title, trusted: true }
  if (was.trusted && item.trusted && was.title !== item.title) {
    return yield* new InvalidTransition({
      message: `"${was.title}" and ${shortKey(key)} have IDs of their own, so they are two tasks. The first may be on another branch.`,
      hint: `Leave out --carry-over. If they are one task, give it its ID ${was.key} again.`
    })
  }
  const placements = yield* journal.list("placement", { key: checkout })
  const earlier =
    placements.find((it) => it.task === task) ?? placedAt(checkout, { task, placement: undefined }, was, was)
  yield* recordPlacements(`Followed: ${was.title}`, joined(placements, earlier, item))
  yield* journal.record({
    work: key,
    event_type: "work.carried_over",
    summary: `Was ${shortKey(was.key)}: ${was.title}`,
    payload: { from: was.key }
  })
})

/** Gives `work` the history of the task that it may be, or else of held or parked work that has vanished. */
export const carryOver = Effect.fnUntraced(function* (stranded: ReadonlyArray<Session>, work: Work) {
  const { filed } = yield* (yield* Journal).taskNames
  const doubts = yield* doubtsAbout(work.external_key)
  const isStranded = ({ task }: Placement) => filed(stranded[0]?.work ?? "") === task
  const doubt = doubts.find(isStranded) ?? doubts[0]
  const session = doubt ? stranded.find((it) => filed(it.work ?? "") === doubt.task) : stranded[0]
  if (session?.status === "active")
    yield* endSession(session, { status: "ended", why: `its work became ${shortKey(work.external_key)}`, park: true })
  if (doubt) return yield* join(doubt.task, doubt.last_seen, work)
  if (!session?.work || !session.anchor) {
    return yield* new NotFound({
      message: "No held or parked work has vanished from the ledger.",
      hint: "Leave out --carry-over."
    })
  }
  const was =
    (yield* placementOf(session.work))?.last_seen ??
    sightingOf(session.work, session.anchor, yield* (yield* SourceIndex).project)
  yield* join(filed(session.work), was, work)
})

/** Its holder has put vanished work down, so nothing waits to hear what became of it. */
export const dropDoubts = Effect.fnUntraced(function* (work: WorkKey) {
  const placement = yield* placementOf(work)
  if (!placement?.candidates.length) return
  yield* recordPlacements(`"${placement.last_seen.title}" was left behind`, [{ ...placement, candidates: [] }])
})

export const identifyWork = (input: WriteInput & { readonly work: string; readonly as: "same" | "new" }) =>
  commit({ name: "work identify", input }, () =>
    Effect.gen(function* () {
      const work = yield* findWork(input.work)
      const key = work.external_key
      const [doubt, next] = yield* doubtsAbout(key)
      if (!doubt)
        return yield* new InvalidTransition({
          message: `There is no doubt about which task ${shortKey(key)} is.`,
          hint: `See it: awr work show ${keyWord(key)}`
        })
      if (input.as === "same") yield* join(doubt.task, doubt.last_seen, work)
      else yield* recordPlacements(`${shortKey(key)} is not "${doubt.last_seen.title}"`, [withoutCandidate(doubt, key)])
      // It may still be one of the other tasks that have vanished.
      const may_be = input.as === "new" ? (next?.last_seen.title ?? null) : null
      return { work: key, as: input.as, earlier_title: doubt.last_seen.title, may_be }
    })
  )
