// An item without an ID is keyed by its title, so rewording its line makes it a stranger to its own history.
import * as Effect from "effect/Effect"
import { distance } from "fastest-levenshtein"
import { Journal } from "../../../../services/Journal.ts"
import { SourceIndex } from "../../../../services/SourceIndex.ts"
import { Workspace } from "../../../../services/Workspace.ts"
import { NotFound } from "../../../../services/domain/errors.ts"
import type { OnBranch } from "../../../../services/domain/ids.ts"
import { put, type Put, type Session } from "../../../../services/domain/journal/records.ts"
import { lineOf, shortKey, type Work } from "../../../../services/domain/sources/projection.ts"
import { keyWord } from "../../project/lookup.ts"
import type { Identified } from "../caller.ts"
import { holdingsOn } from "../holdings.ts"
import { endSession } from "../lifecycle.ts"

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

/** The item that the session's work most likely became: one with no history, a like title and a place nearby. */
const likelyRewording = Effect.fnUntraced(function* ({ anchor }: Session) {
  if (!anchor) return undefined
  const journal = yield* Journal
  const open = yield* (yield* SourceIndex).work({ queues: ["ready", "current", "waiting"] })
  const unlikeness = ({ title, source_ref }: Work) =>
    distance(title.slice(0, 200), anchor.title.slice(0, 200)) /
      Math.min(200, Math.max(title.length, anchor.title.length)) +
    (source_ref.start_line === anchor.line ? 0 : 0.4)
  const ranked = open
    .filter(({ source_ref }) => source_ref.path === anchor.path)
    .map((work) => ({ work, unlikeness: unlikeness(work) }))
    .filter(({ unlikeness }) => unlikeness <= 1)
    .sort((a, b) => a.unlikeness - b.unlikeness)
  for (const { work } of ranked.slice(0, 5)) {
    if ((yield* journal.count("session", { work: work.external_key })) === 0) return work
  }
  return undefined
})

export const carryOverOffer = Effect.fnUntraced(function* (session: Session) {
  const heir = yield* likelyRewording(session)
  return new NotFound({
    message: `"${session.anchor?.title}" is no longer in ${session.anchor?.path}.${heir ? ` It may have become "${heir.title}" at ${lineOf(heir)}.` : ""}`,
    hint: `To carry its checkpoints over: awr start ${heir ? keyWord(heir.external_key) : "KEY"} --carry-over`,
    details: { vanished: session.work, candidate: heir?.external_key ?? null }
  })
})

/** Moves the vanished work's records to `work`. Its events keep the key that they were recorded under. */
export const carryOver = Effect.fnUntraced(function* (stranded: ReadonlyArray<Session>, work: Work) {
  const journal = yield* Journal
  const key = work.external_key
  const heirs = yield* Effect.forEach(stranded, likelyRewording)
  const session = stranded.find((_, at) => heirs[at]?.external_key === key) ?? stranded[0]
  if (!session?.work) {
    return yield* new NotFound({
      message: "No held or parked work has vanished from the ledger.",
      hint: "Leave out --carry-over."
    })
  }
  if (session.status === "active")
    yield* endSession(session, { status: "ended", why: `its work became ${shortKey(key)}` })
  const old = { work: session.work }
  const moved = <Kind extends "checkpoint" | "wait" | "assessment" | "execution">(kind: Kind) =>
    Effect.map(journal.list(kind, old), (records) => records.map((record) => put(kind, { ...record, work: key })))
  const puts: ReadonlyArray<Put> = [
    ...(yield* moved("checkpoint")),
    ...(yield* moved("wait")),
    ...(yield* moved("assessment")),
    ...(yield* moved("execution")),
    ...(yield* journal.list("parking", { ...old, open: true })).map((parking) =>
      put("parking", { ...parking, taken_up: true })
    )
  ]
  yield* journal.record({
    work: key,
    branch_id: session.branch_id,
    event_type: "work.carried_over",
    summary: `Was ${shortKey(session.work)}: ${session.anchor?.title}`,
    payload: { from: session.work },
    puts
  })
})
