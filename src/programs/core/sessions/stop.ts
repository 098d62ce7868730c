import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../../services/Journal.ts"
import { NotFound } from "../../../services/domain/errors.ts"
import { sessionEnded } from "../../../services/domain/journal/claims.ts"
import { decideTransition } from "../../../services/domain/planning/transitions.ts"
import { Text } from "../../../services/domain/sources/facts.ts"
import { allWritten, planChange, situationOf, unwrittenFields } from "../ledger/change-status.ts"
import { workOf } from "../project/lookup.ts"
import type { Snapshot } from "../project/snapshot.ts"
import { commitToLedger } from "../writes/commit.ts"
import { dropDoubts } from "./identify.ts"
import { endSession, refuseIfDisplaced } from "./lifecycle.ts"
import { sessionMeant, type OwnWorkInput } from "./subagents.ts"

type StopRequest = OwnWorkInput & { readonly blocked?: string; readonly cancel?: boolean }
export const Stopped = Schema.Struct({
  session_id: Schema.String,
  work: Text,
  state: Schema.Literal("parked", "blocked", "cancelled", "left"),
  ...unwrittenFields
})

const decide = Effect.fnUntraced(function* (input: StopRequest, { project }: Snapshot) {
  const journal = yield* Journal
  const session = yield* sessionMeant(input)
  const work = yield* workOf(session)
  const stopped = (
    state: typeof Stopped.Type.state,
    unwritten: Schema.Struct.Type<typeof unwrittenFields> = allWritten
  ): typeof Stopped.Type => ({
    session_id: session.id,
    work: session.work,
    state,
    ...unwritten
  })
  const situation = work && (yield* situationOf(work, session, session.branch_id))

  if (!input.blocked && !input.cancel) {
    const park =
      work !== undefined && work.queue !== "closed" && (situation?.holding?.session.id ?? session.id) === session.id
    yield* endSession(session, { status: "ended", why: "stopped", park })
    if (session.work && !work) yield* dropDoubts(session.work)
    return { result: stopped(park ? "parked" : "left") }
  }
  if (!work || !situation) {
    return yield* new NotFound({
      message: "Your work is not in the ledger, so it cannot be marked.",
      hint: "Just end the session: awr stop"
    })
  }
  yield* refuseIfDisplaced(session)
  // Whatever may be cancelled may be blocked by its holder, even where the ledger never said "in progress".
  const cancelled = yield* decideTransition("cancel", situation)
  const changes = input.blocked ? { status: "blocked" as const, blocker: input.blocked } : cancelled
  const state = input.blocked ? "blocked" : "cancelled"
  const claims = yield* journal.list("claim", { session: session.id, open: true })
  const { write, unwritten } = yield* planChange(project, {
    action: input.blocked ? "block" : "cancel",
    work,
    session,
    actor: session.agent_id,
    reason: input.blocked ?? `${session.agent_id} cancelled the work`,
    changes,
    alongside: [
      sessionEnded(session, claims, { status: "ended", why: `the work is ${state}`, now: yield* journal.now })
    ],
    whenReadOnly: "record"
  })
  return { write, result: stopped(state, unwritten) }
})

export const stopWork = (input: StopRequest) =>
  commitToLedger({ name: "stop", input, despiteFaults: input.blocked || input.cancel ? undefined : true }, (snapshot) =>
    decide(input, snapshot)
  )
