import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CompiledContext, usualBudgets } from "../../../services/domain/context/packets.ts"
import { InvalidInput, NotFound } from "../../../services/domain/errors.ts"
import { Observation } from "../../../services/domain/executions.ts"
import { Checkpoint, Claim, Session } from "../../../services/domain/records.ts"
import { Journal } from "../../../services/Journal.ts"
import { findBranch } from "../branches.ts"
import { findSession } from "../caller.ts"
import { commit } from "../commit.ts"
import { deliverContext } from "../context/delivery.ts"
import { scopeFields, scopeFlags } from "../context/fields.ts"
import { observationLines } from "../execution/view.ts"
import { budget, flag, text, ttlMs, writeFields, writtenFields } from "../fields.ts"
import { findWork } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { resumeSession } from "../resuming.ts"
import { lastCheckpoint } from "../sessions.ts"
import { lines } from "../text.ts"
import { labelFields, openingBy } from "./lifecycle.ts"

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

const predecessorOf = Effect.fnUntraced(function* (input: typeof ResumeInput.Type) {
  const journal = yield* Journal
  const work = input.work && (yield* findWork(input.work)).external_key
  const branch = (yield* findBranch()).id
  const candidates = input.from_session
    ? [yield* findSession(input.from_session)]
    : yield* journal.list("session", work ? { work, branch, limit: 1 } : { open: true, branch, limit: 2 })
  const [session] = candidates
  if (!session?.work || candidates.length > 1 || (work && work !== session.work)) {
    return yield* new NotFound({
      message: "That does not name exactly one session with work.",
      hint: "Give --work KEY or --from-session ID."
    })
  }
  return { session, key: session.work }
})

const resume = (input: typeof ResumeInput.Type) =>
  commit({ name: "session resume", input }, () =>
    Effect.gen(function* () {
      if (input.claim && input.no_claim) {
        return yield* new InvalidInput({
          message: "--claim and --no-claim contradict each other.",
          hint: "Leave out one of the two."
        })
      }
      const { session: earlier, key } = yield* predecessorOf(input)
      const work = yield* findWork(key)
      const { session: successor, claim } = yield* resumeSession(earlier, yield* openingBy(input), work, {
        claim: input.claim ? "always" : input.no_claim ? "never" : undefined,
        ttlMs: input.ttl_ms
      })

      // Compiled inside the transaction, so that a context over its budget leaves no successor behind.
      const { goals, paths, tags, source_sha, budget = usualBudgets.compile } = input
      const { context, session, observations } = yield* deliverContext(work, successor, {
        goals,
        paths,
        tags,
        source_sha,
        budget
      })
      const resumed = { session, from_session: earlier.id, claim, checkpoint: (yield* lastCheckpoint(session)) ?? null }
      return { resumed, context_ready: context.completeness.complete, context, observations }
    })
  )

export const sessionResume = defineOperation({
  name: "session resume",
  description: "Carry on from an earlier session, with its live claim and its context",
  cli: {
    flags: scopeFlags,
    example: "awr session resume --work CART-2 --agent frontend --provider generic --model any --expected-revision 16"
  },
  input: ResumeInput,
  output: Resumed,
  handler: resume,
  render: ({ resumed, context, observations, project_revision }) =>
    lines(
      `Session ${resumed.session.id}, ${resumed.claim ? "with" : "without"} the claim (revision ${project_revision})`,
      "",
      context.work_context?.rendered_context.trimEnd(),
      observationLines(observations)
    )
})
