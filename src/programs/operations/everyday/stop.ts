import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { sessionEnded } from "../../../services/domain/claims.ts"
import { NotFound } from "../../../services/domain/errors.ts"
import { Text } from "../../../services/domain/facts.ts"
import { shortKey } from "../../../services/domain/projection.ts"
import { decideTransition } from "../../../services/domain/transitions.ts"
import { Journal } from "../../../services/Journal.ts"
import { actingSession } from "../caller.ts"
import { editByHand, planChange, situationOf } from "../change-work.ts"
import { commitToLedger, rewrittenFields } from "../commit.ts"
import { callerFields, flag, optional, upTo } from "../fields.ts"
import { keyWord } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { workOf } from "../session/its-work.ts"
import { endSession, refuseIfDisplaced } from "../sessions.ts"
import type { Snapshot } from "../snapshot.ts"
import { lines, next } from "../text.ts"
import { unwrittenFields, unwrittenNote } from "./unwritten.ts"

const Input = Schema.Struct({
  blocked: optional(upTo(4096), "Block the work, for this reason"),
  cancel: flag("Cancel the work"),
  ...callerFields
}).pipe(Schema.filter((input) => !(input.blocked && input.cancel) || "Give --blocked or --cancel, not both"))

const Stopped = Schema.Struct({
  session_id: Schema.String,
  work: Text,
  state: Schema.Literal("parked", "blocked", "cancelled", "left"),
  ...unwrittenFields
})

const decide = Effect.fnUntraced(function* (input: typeof Input.Type, { project }: Snapshot) {
  const journal = yield* Journal
  const session = yield* actingSession(input)
  const work = yield* workOf(session)
  const stopped = (state: typeof Stopped.Type.state, ledger_edit: string | null = null): typeof Stopped.Type => ({
    session_id: session.id,
    work: session.work,
    state,
    ledger_edit
  })
  const situation = work && (yield* situationOf(work, session, session.branch_id))

  if (!input.blocked && !input.cancel) {
    const park =
      work !== undefined && work.queue !== "closed" && (situation?.holding?.session.id ?? session.id) === session.id
    yield* endSession(session, { status: "ended", why: "stopped", park })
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
    orJournalAlone: true
  })
  return { write, result: stopped(state, unwritten && editByHand(work, state)) }
})

const stop = defineOperation({
  name: "stop",
  description: "Put your work down: park it with its checkpoint, or block or cancel it",
  cli: { example: 'awr stop --blocked "Waiting for the tax rate"' },
  input: Input,
  output: Schema.Struct({ ...rewrittenFields, ...Stopped.fields }),
  handler: (input) =>
    commitToLedger(
      { name: "stop", input, despiteFaults: input.blocked || input.cancel ? undefined : true },
      (snapshot) => decide(input, snapshot)
    ),
  render: ({ work, state, ledger_edit }) =>
    lines(
      work && state !== "left" ? `${shortKey(work)} is ${state}.` : "Your session has ended.",
      unwrittenNote(ledger_edit),
      work && state === "blocked" && `To take it up again: awr start ${keyWord(work)} --redo`,
      next(work && state === "parked" ? `awr start ${keyWord(work)} picks it up again` : "awr start")
    )
})

export const operations = [stop]
