import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { shortKey } from "../../../services/domain/projection.ts"
import { Checkpoint, Claim, Session, Wait } from "../../../services/domain/records.ts"
import { refusalToClaim } from "../../../services/domain/transitions.ts"
import { Journal } from "../../../services/Journal.ts"
import { findBranch } from "../branches.ts"
import { actingSession, findSession, latestSession, nameUnder, RemoteClient } from "../caller.ts"
import { commit } from "../commit.ts"
import {
  between,
  branch,
  callerFields,
  flag,
  limit,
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
import { claimWork, endSession, lastCheckpoint, openSession } from "../sessions.ts"
import { queryFields, queryResult, takeSnapshot } from "../snapshot.ts"
import { details, lines, next, numbered, section, table } from "../text.ts"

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
    example: "awr session start --agent ada --provider generic --model any --work CART-2 --claim --expected-revision 12"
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
  cli: { example: "awr session end --agent ada --expected-revision 15" },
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

export const sessionList = defineOperation({
  name: "session list",
  description: "List sessions, newest first",
  cli: { example: "awr session list --active" },
  input: Schema.Struct({
    active: flag("Only active sessions"),
    limit: limit(1000, 20),
    before_revision: optional(between(0), "Only sessions started before this project revision")
  }),
  output: Schema.Struct({ ...queryFields, sessions: Schema.Array(Session), total: Schema.Number }),
  handler: Effect.fnUntraced(function* ({ active, limit = 20, before_revision }) {
    const snapshot = yield* takeSnapshot()
    const journal = yield* Journal
    const filter = { open: active || undefined, before: before_revision }
    return {
      ...queryResult(snapshot),
      sessions: yield* journal.list("session", { ...filter, limit }),
      total: yield* journal.count("session", filter)
    }
  }),
  render: ({ sessions, total }, { active }) =>
    lines(
      `${sessions.length} of ${total} sessions`,
      table(sessions.map(({ id, status, agent_id, work }) => [id, status, agent_id, work && shortKey(work)])),
      next(
        sessions.length < total
          ? `awr session list${active ? " --active" : ""} --before-revision ${sessions.at(-1)?.started_revision}`
          : "awr session show ID"
      )
    )
})

export const SessionFacts = Schema.Struct({
  session: Session,
  claims: Schema.Array(Claim),
  checkpoint: Schema.NullOr(Checkpoint),
  waits: Schema.Array(Wait)
})

export const factsOf = Effect.fnUntraced(function* (session: Session) {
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
  ...section("Questions", table(waits.map(({ id, status, question, reply }) => [id, status, question, reply])))
]

export const sessionShow = defineOperation({
  name: "session show",
  description: "Show a session with its claims, last checkpoint and questions",
  cli: { positionals: ["session"], example: "awr session show ID" },
  input: Schema.Struct({ ...callerFields, session: text("Its ID (default: your latest)") }),
  output: Schema.Struct({ ...queryFields, ...SessionFacts.fields }),
  handler: Effect.fnUntraced(function* (input) {
    const snapshot = yield* takeSnapshot()
    return { ...queryResult(snapshot), ...(yield* factsOf(yield* latestSession(input))) }
  }),
  render: (output) => lines(factLines(output), next(`awr event history --session ${output.session.id}`))
})
