import * as Schema from "effect/Schema"
import { CompiledContext } from "../../../services/domain/context/packets.ts"
import {
  branch,
  budget,
  callerFields,
  flag,
  optional,
  required,
  scopeFields,
  scopeFlags,
  text,
  ttlMs,
  upTo,
  writeFields,
  writtenFields
} from "../../../services/domain/fields.ts"
import { Observation } from "../../../services/domain/journal/executions.ts"
import { Checkpoint, Claim, Session } from "../../../services/domain/journal/records.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { observationLines } from "../../core/executions/observe.ts"
import { endScriptedSession, resumeScriptedSession, startScriptedSession } from "../../core/sessions/scripted.ts"
import { defineOperation } from "../../runtime/operation.ts"

export const labelFields = {
  agent: required(upTo(256), "The agent's name"),
  provider: required(upTo(256), "Its provider; only a label"),
  model: required(upTo(256), "Its model; only a label"),
  conversation: optional(upTo(256), "The host conversation that the session belongs to")
}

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
  handler: startScriptedSession,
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
  handler: endScriptedSession,
  render: ({ session, project_revision }) =>
    lines(`Session ${session.id}: ${session.status} (revision ${project_revision})`, next("awr status"))
})

const ResumeInput = Schema.Struct({
  ...labelFields,
  from_session: text("The session to carry on from"),
  work: text("Carry on from this work's latest session"),
  claim: flag("Claim the work even if the earlier session no longer holds it"),
  no_claim: flag("Take no claim"),
  ttl_ms: ttlMs,
  budget,
  ...scopeFields,
  ...writeFields
})

const Resumed = Schema.Struct({
  ...writtenFields,
  resumed: Schema.Struct({
    session: Session,
    from_session: Schema.String,
    claim: Schema.NullOr(Claim),
    checkpoint: Schema.NullOr(Checkpoint)
  }),
  context_ready: Schema.Boolean,
  context: CompiledContext,
  observations: Schema.Array(Observation)
})

export const sessionResume = defineOperation({
  name: "session resume",
  description: "Carry on from an earlier session, with its live claim and its context",
  cli: {
    flags: scopeFlags,
    example: "awr session resume --work CART-2 --agent frontend --provider generic --model any --expected-revision 16"
  },
  input: ResumeInput,
  output: Resumed,
  handler: resumeScriptedSession,
  render: ({ resumed, context, observations, project_revision }) =>
    lines(
      `Session ${resumed.session.id}, ${resumed.claim ? "with" : "without"} the claim (revision ${project_revision})`,
      "",
      context.work_context?.rendered_context.trimEnd(),
      observationLines(observations)
    )
})
