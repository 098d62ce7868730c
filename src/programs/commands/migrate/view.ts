// A plan as preview and apply both show it.
import type { Actor } from "../../../services/domain/migration/records.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { section, table } from "../../../services/domain/text/layout.ts"
import { someOf } from "../../../services/domain/text/wording.ts"
import type { PlanView } from "../../core/migration/import.ts"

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
