// For the tools whose arguments are not simply those of their operation.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Services } from "../../services/Services.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"
import { type AwrError, InvalidInput } from "../../services/domain/errors.ts"
import { callerFields, optional, required, text, Words, writeFields } from "../../services/domain/fields.ts"
import { type CallerInput, latestSession } from "../core/sessions/caller.ts"
import { reindexAt } from "../core/writes/receipts.ts"
import type { HandlingOptions, Reply } from "../runtime/operation.ts"

export type Arguments = Readonly<Record<string, unknown>>

type Outcome = Effect.Effect<Reply, AwrError, Services>

type RunOperation = (input: Arguments, around?: HandlingOptions["around"]) => Outcome

export interface ToolAdapter {
  /** The arguments that the operation lacks, or knows in another form. */
  readonly own: Schema.Struct.Fields
  readonly run: (args: Arguments, operation: RunOperation) => Outcome
}

const isCallerInput = Schema.is(Schema.Struct(callerFields))

export const defineAdapter = <Own extends Arguments>(
  own: Schema.Schema<Own> & { readonly fields: Schema.Struct.Fields },
  run: (args: Own & CallerInput, operation: RunOperation) => Outcome
): ToolAdapter => ({
  own: own.fields,
  run: Effect.fnUntraced(function* (args, operation) {
    if (!Schema.is(own)(args) || !isCallerInput(args))
      return yield* Effect.dieMessage("A tool's arguments were not decoded")
    // First, so that an uninitialized folder gets no journal.
    yield* (yield* SourceIndex).project
    return yield* run(args, operation)
  })
})

export const claimOfSession = defineAdapter(
  Schema.Struct({ work: text("The work item (default: the session's)") }),
  Effect.fnUntraced(function* (args, operation) {
    const work = args.work ?? (yield* latestSession(args)).work
    if (work !== null) return yield* operation({ ...args, work })
    return yield* new InvalidInput({ message: "That session was opened without work.", hint: "Name it in `work`." })
  })
)

export const eventInConversation = defineAdapter(
  Schema.Struct({ conversation: text("The host conversation whose session it happened in") }),
  Effect.fnUntraced(function* (args, operation) {
    const { conversation, ...rest } = args
    return yield* operation(conversation ? { ...rest, session: (yield* latestSession(args)).id } : rest)
  })
)

export const resumeWithClaim = defineAdapter(
  Schema.Struct({
    session: required(Words, "The session to carry on from"),
    claim: optional(
      Schema.Literal("inherit", "acquire", "none"),
      "Take over its live claim (inherit, the default), claim the work in any case, or take no claim"
    )
  }),
  ({ session, claim, ...rest }, operation) =>
    operation({ ...rest, from_session: session, claim: claim === "acquire", no_claim: claim === "none" })
)

export const reindexAtRevision = defineAdapter(
  Schema.Struct({ expected_revision: writeFields.expected_revision }),
  (args, operation) => operation({}, (reindex) => reindexAt(args.expected_revision, reindex))
)
