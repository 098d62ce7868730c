import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { shortKey } from "../../../services/domain/projection.ts"
import { Claim, Session } from "../../../services/domain/records.ts"
import { refusalToClaim } from "../../../services/domain/transitions.ts"
import { findBranch } from "../branches.ts"
import { actingSession, findSession, nameUnder, RemoteClient } from "../caller.ts"
import { commit } from "../commit.ts"
import {
  branch,
  callerFields,
  flag,
  optional,
  required,
  text,
  ttlMs,
  upTo,
  writeFields,
  writtenFields
} from "../fields.ts"
import { findWork, findWorkKey } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { claimWork, endSession, openSession } from "../sessions.ts"
import { lines, next } from "../text.ts"

export const labelFields = {
  agent: required(upTo(256), "The agent's name"),
  provider: required(upTo(256), "Its provider; only a label"),
  model: required(upTo(256), "Its model; only a label"),
  conversation: optional(upTo(256), "The host conversation that the session belongs to")
}

export const openingBy = ({ agent, provider, model, conversation }: Schema.Struct.Type<typeof labelFields>) =>
  Effect.map(RemoteClient, (client) => ({
    agent_id: agent,
    caller: conversation
      ? { kind: "conversation" as const, name: nameUnder(client, conversation) }
      : { kind: "agent" as const, name: nameUnder(client, agent) },
    provider,
    model
  }))

export const sessionStart = defineOperation({
  name: "session start",
  description: "Open a session, and claim its work if asked",
  cli: {
    example:
      "awr session start --agent backend --provider generic --model any --work CART-2 --claim --expected-revision 12"
  },
  input: Schema.Struct({
    ...labelFields,
    work: text("The work that it is for"),
    claim: flag("Claim the work"),
    ttl_ms: ttlMs,
    branch,
    ...writeFields
  }),
  output: Schema.Struct({ ...writtenFields, session: Session, claim: Schema.NullOr(Claim) }),
  handler: (input) =>
    commit({ name: "session start", input }, () =>
      Effect.gen(function* () {
        if ((input.claim && !input.work) || (input.ttl_ms && !input.claim)) {
          return yield* new InvalidInput({
            message: "A lease needs a claim, and a claim needs work.",
            hint: "Add --work KEY --claim."
          })
        }
        const work = input.work ? yield* findWork(input.work) : undefined
        const session = yield* openSession(
          { ...(yield* openingBy(input)), branch_id: (yield* findBranch(input.branch)).id },
          work
        )
        if (!work || !input.claim) return { session, claim: null }
        const claim = yield* claimWork(session, work, input.ttl_ms)
        yield* refusalToClaim(work) ?? Effect.void
        return { session, claim }
      })
    ),
  render: ({ session, claim, project_revision }) =>
    lines(
      `Session ${session.id}${claim ? `, holding ${shortKey(claim.work)}` : ""} (revision ${project_revision})`,
      next(`awr context compile --session ${session.id}`)
    )
})

export const sessionEnd = defineOperation({
  name: "session end",
  description: "End a session and release its claims",
  cli: { example: "awr session end --agent backend --expected-revision 15" },
  input: Schema.Struct({
    ...callerFields,
    work: text("Of the caller's sessions, the one for this work"),
    outcome: optional(Schema.Literal("ended", "interrupted", "incomplete"), "How it ended (ended)"),
    ...writeFields
  }),
  output: Schema.Struct({ ...writtenFields, session: Session }),
  handler: (input) =>
    commit({ name: "session end", input, despiteFaults: true }, () =>
      Effect.gen(function* () {
        const session = yield* actingSession(input, input.work && (yield* findWorkKey(input.work)))
        yield* endSession(session, { status: input.outcome ?? "ended", why: "it was asked to" })
        return { session: yield* findSession(session.id) }
      })
    ),
  render: ({ session, project_revision }) =>
    lines(`Session ${session.id}: ${session.status} (revision ${project_revision})`, next("awr status"))
})
