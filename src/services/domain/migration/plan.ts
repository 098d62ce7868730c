// What an import would add to the journal. A history that is all there already plans nothing.
import * as Arr from "effect/Array"
import { hashOf } from "../hash.ts"
import { classify } from "./classify.ts"
import type { History, PastSession } from "./history.ts"
import { evidenceContent, holdsNow, kindOf, type Present, workKeyOf } from "./present.ts"
import { type Actor, ActorRole } from "./records.ts"

const groupedBy = <A>(entries: Iterable<A>, keyOf: (entry: A) => string) => {
  const groups = new Map<string, Array<A>>()
  for (const entry of entries) {
    if (!groups.get(keyOf(entry))?.push(entry)) groups.set(keyOf(entry), [entry])
  }
  return groups
}

/** An actor answers for its earlier imports too, so leaving a role or a session out of a later file gains nothing. */
const classifyAll = (history: History, added: ReadonlyArray<PastSession>, present: Present): ReadonlyArray<Actor> => {
  const listed = new Map(history.actors.map((actor) => [actor.id, actor]))
  const kindNamed = (id: string) => kindOf(listed.get(id)?.kind ?? present.actors.get(id)?.kind ?? "")
  const persons = new Set(history.delegations.map(({ person }) => person).filter((id) => kindNamed(id) === "person"))
  const delegations = groupedBy(history.delegations, ({ agent }) => agent)
  const sessions = groupedBy([...present.marks.values(), ...added], ({ actor }) => actor)
  const withNewSessions = new Set(added.map(({ actor }) => actor))
  const named = new Set([
    ...listed.keys(),
    ...history.delegations.flatMap(({ person, agent }) => [person, agent]),
    ...history.sessions.map(({ actor }) => actor)
  ])
  return [...named].map((id) => {
    const earlier = present.actors.get(id)
    const given = [earlier?.roles, earlier?.withheld_roles, listed.get(id)?.roles].flat()
    const roles = ActorRole.literals.filter((role) => given.includes(role))
    // What was proved stays proved when its proof file is edited later.
    const settled = earlier?.classification === "preserved" && earlier.roles.length === roles.length
    if (settled && !withNewSessions.has(id)) return earlier
    const inOrder = (sessions.get(id) ?? []).sort((a, b) => a.started_at - b.started_at || (a.id < b.id ? -1 : 1))
    return classify(
      { id, kind: kindNamed(id), roles, sessions: inOrder, delegations: delegations.get(id) ?? [] },
      { persons, proofs: present.proofs }
    )
  })
}

/** Oldest first, because the one that is recorded last is the one that the work resumes from. */
const checkpointsOf = (sessions: ReadonlyArray<PastSession>, present: Present) =>
  sessions
    .flatMap(({ id, work: name, checkpoint }) => {
      if (!checkpoint) return []
      const work = workKeyOf(name, present)
      const latest = present.checkpoints.get(work ?? "")
      const superseded = latest !== undefined && latest.created_at > checkpoint.created_at
      // The loops that the journal has open stay open.
      const open_loops = Arr.union(superseded ? [] : (latest?.open_loops ?? []), checkpoint.open_loops)
      return [{ session: id, superseded, content: { ...checkpoint, open_loops, work: superseded ? null : work } }]
    })
    .sort((a, b) => a.content.created_at - b.content.created_at)

export const planImport = (history: History, present: Present) => {
  const added = history.sessions.filter(({ id }) => !present.marks.has(id)).sort((a, b) => a.started_at - b.started_at)
  const actors = classifyAll(history, added, present)
  const changes = {
    actors: actors.filter((actor) => hashOf(actor) !== hashOf(present.actors.get(actor.id) ?? null)),
    sessions: added.map((past) => ({ past, work: workKeyOf(past.work, present), holds: holdsNow(past, present.now) })),
    checkpoints: checkpointsOf(added, present),
    evidence: history.evidence
      .filter(({ external_key }) => !present.evidence.has(external_key))
      .map((evidence) => evidenceContent(evidence, present))
  }
  return {
    actors,
    persons: new Set(actors.filter(({ kind }) => kind === "person").map(({ id }) => id)),
    changes,
    isEmpty: Object.values(changes).every((list) => list.length === 0),
    fingerprint: `sha256:${hashOf([history, changes])}`
  }
}

export type ImportPlan = ReturnType<typeof planImport>
