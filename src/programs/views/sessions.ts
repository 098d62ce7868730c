import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../services/Journal.ts"
import { Checkpoint, Claim, Session, Wait } from "../../services/domain/journal/records.ts"
import { partyName } from "../../services/domain/proof/proof.ts"
import { shortKey } from "../../services/domain/sources/projection.ts"
import { details, numbered, section, table } from "../../services/domain/text/layout.ts"
import { lastCheckpoint } from "../core/sessions/checkpoints.ts"

export const SessionFacts = Schema.Struct({
  session: Session,
  claims: Schema.Array(Claim),
  checkpoint: Schema.NullOr(Checkpoint),
  waits: Schema.Array(Wait)
})

export const sessionFacts = Effect.fnUntraced(function* (session: Session) {
  const journal = yield* Journal
  return {
    session,
    claims: yield* journal.list("claim", { session: session.id }),
    checkpoint: (yield* lastCheckpoint(session)) ?? null,
    waits: yield* journal.list(
      "wait",
      session.work ? { work: session.work, branch: session.branch_id } : { session: session.id }
    )
  }
})

export const factLines = ({ session, claims, checkpoint, waits }: typeof SessionFacts.Type) => [
  `Session ${session.id}: ${session.status}`,
  ...details({
    Agent: session.agent_id,
    Work: session.work && shortKey(session.work),
    Checkout: session.checkout,
    Claim: claims[0] && (claims[0].released_at === null ? claims[0].id : "released"),
    "Resumed from": session.predecessor_id,
    "Next action": checkpoint?.next_action
  }),
  ...section("Open loops", numbered(checkpoint?.open_loops ?? [])),
  ...section(
    "Questions",
    table(
      waits.map(({ id, status, question, reply, replied_by }) => [
        id,
        status,
        question,
        reply,
        replied_by ? `by ${partyName(replied_by)}` : null
      ])
    )
  )
]
