// A plan as preview and apply both show it.
import * as Schema from "effect/Schema"
import { Text, Texts } from "../../../services/domain/facts.ts"
import type { ImportPlan } from "../../../services/domain/migration/plan.ts"
import { Actor } from "../../../services/domain/migration/records.ts"
import { shortKey } from "../../../services/domain/projection.ts"
import { plural, shellWord, someOf } from "../../../services/domain/wording.ts"
import { keyWord } from "../lookup.ts"
import { section, table } from "../text.ts"
import { sessionIdOf } from "./record.ts"

const Count = Schema.Number

export const planFields = {
  fingerprint: Schema.String,
  /** What is new or, for actors, classified anew. The rest of the file is in the journal already. */
  changes: Schema.Struct({ actors: Count, sessions: Count, checkpoints: Count, evidence: Count }),
  actors: Schema.Array(Actor),
  live_sessions: Schema.Array(
    Schema.Struct({
      id: Schema.String,
      history_id: Schema.String,
      actor: Schema.String,
      work: Text,
      holds_claim: Schema.Boolean,
      carry_on: Schema.String
    })
  ),
  /** The sessions whose checkpoint is older than one that the journal has for the same work. */
  superseded_checkpoints: Texts
}
export type PlanView = Schema.Struct.Type<typeof planFields>

export const viewOf = ({ fingerprint, actors, persons, changes }: ImportPlan): PlanView => {
  const live = changes.sessions.filter(({ past }) => past.status === "active")
  const newest = new Map(live.map(({ past }) => [past.actor, past.id]))
  const wayOn = ({ past: { id, actor }, work }: (typeof live)[number]) => {
    if (persons.has(actor) && work !== null) return `awr start ${keyWord(work)} --take-over`
    const byName = !persons.has(actor) && newest.get(actor) === id
    return byName ? `awr start --agent ${shellWord(actor)}` : `awr start --session ${sessionIdOf(id)}`
  }
  return {
    fingerprint,
    changes: {
      actors: changes.actors.length,
      sessions: changes.sessions.length,
      checkpoints: changes.checkpoints.length,
      evidence: changes.evidence.length
    },
    actors,
    live_sessions: live.map((session) => ({
      id: sessionIdOf(session.past.id),
      history_id: session.past.id,
      actor: session.past.actor,
      work: session.work,
      holds_claim: session.holds,
      carry_on: wayOn(session)
    })),
    superseded_checkpoints: changes.checkpoints.filter(({ superseded }) => superseded).map(({ session }) => session)
  }
}

export const changesNothing = ({ changes }: PlanView) => Object.values(changes).every((count) => count === 0)

export const countsOf = ({ changes: { actors, sessions, checkpoints, evidence } }: PlanView) =>
  `${plural(actors, "actor")}, ${plural(sessions, "session")}, ${plural(checkpoints, "checkpoint")} and ${plural(evidence, "evidence record")}`

const mostRows = 30

const firstRows = (rows: Parameters<typeof table>[0]) => [
  ...table(rows.slice(0, mostRows)),
  ...(rows.length > mostRows ? [`  and ${rows.length - mostRows} more, which --json lists`] : [])
]

const whilePending =
  "  A pending actor gets no role. To settle one, add its kind or a delegation's proof to the file and apply it again; an agent listed as owner or approver stays pending."

/** Those that need a person's attention come first. */
export const actorTable = (actors: ReadonlyArray<Actor>) => [
  ...firstRows(
    (["pending_confirmation", "preserved", "person_retained"] as const)
      .flatMap((wanted) => actors.filter(({ classification }) => classification === wanted))
      .map(({ id, classification, roles, reason }) => [id, classification, roles.join(", "), reason])
  ),
  ...(actors.some(({ classification }) => classification === "pending_confirmation") ? [whilePending] : [])
]

export const planLines = ({ actors, live_sessions, superseded_checkpoints: superseded }: PlanView) => [
  ...section("Actors", actorTable(actors)),
  ...section(
    "Live sessions, and how to carry them on",
    firstRows(live_sessions.map(({ actor, work, carry_on }) => [actor, work && shortKey(work), carry_on]))
  ),
  ...section(
    "Checkpoints kept only as history, because their work has a newer one",
    superseded.length > 0 ? [`  ${someOf(superseded)}`] : []
  )
]
