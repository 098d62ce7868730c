// Why a history cannot be imported as it stands. All the reasons are found at once, so that one edit can cure them.
import { ClaimConflict, InvalidInput, MutationConflict, NotFound } from "../errors.ts"
import { hashOf } from "../hash.ts"
import { holderName } from "../journal/claims.ts"
import { limits } from "../limits.ts"
import { shortKey } from "../sources/projection.ts"
import type { History, PastSession } from "./history.ts"
import { evidenceContent, holdsNow, kindOf, type Present } from "./present.ts"

const rules = {
  duplicate_id: [InvalidInput, "Give each its own ID, or remove the repeat."],
  unknown_work: [NotFound, 'Use a key from `awr work list`, add the item to the ledger, or leave out "work".'],
  actor_changed: [MutationConflict, "An imported actor keeps its kind. If this is someone else, use another ID."],
  session_changed: [MutationConflict, "An imported session is never changed. Leave it out, or give it another ID."],
  evidence_key_taken: [MutationConflict, "Evidence is never changed. Give this record another key."],
  work_held: [
    ClaimConflict,
    "One item has one holder. End one of the two sessions, or remove the claim from the file."
  ],
  work_closed: [ClaimConflict, "Reopen the work, or end the session in the file."],
  actor_busy: [ClaimConflict, "End one of the two sessions, so that the actor's next command has one meaning."]
} as const

export interface Conflict {
  readonly rule: keyof typeof rules
  /** The entry in the file, such as `sessions.2`. */
  readonly place: string
  readonly problem: string
}

type Found = readonly [rule: Conflict["rule"], problem: string] | undefined

const among = <A>(list: string, entries: ReadonlyArray<A>, idOf: (entry: A) => string, check: (entry: A) => Found) => {
  const firsts = new Map<string, number>()
  return entries.flatMap((entry, at): ReadonlyArray<Conflict> => {
    const id = idOf(entry)
    const first = firsts.get(id)
    firsts.set(id, first ?? at)
    const found: Found = first === undefined ? check(entry) : ["duplicate_id", `has the same ID as ${list}.${first}`]
    return found ? [{ rule: found[0], place: `${list}.${at}`, problem: `(${id}) ${found[1]}` }] : []
  })
}

export const findConflicts = (history: History, present: Present): ReadonlyArray<Conflict> => {
  const unknownWork = (work: string | null): Found =>
    work === null || present.work.has(work) ? undefined : ["unknown_work", `names ${work}, which is in no ledger`]

  const claimants = new Map<string, string>()
  const heldOrClosed = (session: PastSession): Found => {
    const work = present.work.get(session.work ?? "")
    if (!work || !holdsNow(session, present.now)) return undefined
    const key = work.external_key
    const holding = present.holdings.get(key)
    const holder = holding ? holderName(holding.session) : claimants.get(key)
    if (holder) return ["work_held", `claims ${shortKey(key)}, which is held by ${holder}`]
    claimants.set(key, `session ${session.id} of the same file`)
    return work.queue === "closed" ? ["work_closed", `still claims ${shortKey(key)}, which is closed`] : undefined
  }

  const ofActor = ({ id, kind }: History["actors"][number]): Found => {
    const earlier = present.actors.get(id)?.kind ?? "unrecognized"
    if (earlier === "unrecognized" || earlier === kindOf(kind)) return undefined
    return ["actor_changed", `was imported with the kind ${earlier}, not ${kind}`]
  }

  const ofSession = (session: PastSession): Found => {
    const mark = present.marks.get(session.id)
    if (mark)
      return mark.content === hashOf(session) ? undefined : ["session_changed", "was imported with other content"]
    const busy = session.status === "active" && present.busy.has(session.actor)
    return (
      unknownWork(session.work) ??
      heldOrClosed(session) ??
      (busy ? ["actor_busy", `is active, and ${session.actor} already has an active session here`] : undefined)
    )
  }

  const ofEvidence = (evidence: History["evidence"][number]): Found => {
    const earlier = present.evidence.get(evidence.external_key)
    if (!earlier) return unknownWork(evidence.work)
    const same = hashOf({ ...earlier, ...evidenceContent(evidence, present) }) === hashOf(earlier)
    return same ? undefined : ["evidence_key_taken", "has the key of other evidence in the journal"]
  }

  return [
    ...among("actors", history.actors, ({ id }) => id, ofActor),
    ...among("sessions", history.sessions, ({ id }) => id, ofSession),
    ...among("evidence", history.evidence, ({ external_key }) => external_key, ofEvidence)
  ]
}

const shown = 10

export const refusalOf = (file: string, conflicts: ReadonlyArray<Conflict>) => {
  const [first] = conflicts
  if (!first) return undefined
  const listed = conflicts.slice(0, shown)
  return new rules[first.rule][0]({
    message: [
      `${file} cannot be imported. Nothing was written.`,
      ...listed.map(({ place, problem }) => `  ${place} ${problem}.`),
      ...(conflicts.length > shown ? [`  And ${conflicts.length - shown} more.`] : [])
    ].join("\n"),
    hint: [...new Set(listed.map(({ rule }) => rules[rule][1]))].join("\n"),
    details: { rule: first.rule, conflicts: conflicts.slice(0, limits.sample), conflict_total: conflicts.length }
  })
}
