// For the tools whose arguments are not simply those of their operation.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { type AwrError, InvalidInput, RevisionConflict } from "../../services/domain/errors.ts"
import { Journal } from "../../services/Journal.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"
import { type CallerInput, latestSession } from "../operations/caller.ts"
import { CallKey, commit } from "../operations/commit.ts"
import { optional, required, text, Words, writeFields } from "../operations/fields.ts"
import type { Services } from "../operations/operation.ts"

export type Arguments = Readonly<Record<string, unknown>>
type Outcome = Effect.Effect<object, AwrError, Services>

export interface Adapter<Args = Arguments> {
  /** The arguments that the operation lacks, or knows in another form. */
  readonly own: Schema.Struct.Fields
  /** `invoke` runs the tool's operation. */
  readonly run: (args: Args, invoke: (input: Arguments) => Outcome) => Outcome
}

/** Arguments are decoded before `run` sees them, so their types can be forgotten here. */
export const defineAdapter = <Own extends Schema.Struct.Fields>(
  own: Own,
  run: Adapter<Schema.Struct.Type<Own> & CallerInput>["run"]
): Adapter => ({
  own,
  run: Effect.fnUntraced(function* (args, invoke) {
    // First, so that an uninitialized folder gets no journal.
    yield* (yield* SourceIndex).project
    return yield* run(args as Parameters<typeof run>[0], invoke)
  })
})

export const claimOfSession = defineAdapter(
  { work: text("The work item (default: the session's)") },
  Effect.fnUntraced(function* (args, invoke) {
    const work = args.work ?? (yield* latestSession(args)).work
    if (work !== null) return yield* invoke({ ...args, work })
    return yield* new InvalidInput({ message: "That session was opened without work.", hint: "Name it in `work`." })
  })
)

export const eventInConversation = defineAdapter(
  { conversation: text("The host conversation whose session it happened in") },
  Effect.fnUntraced(function* (args, invoke) {
    const { conversation, ...rest } = args
    return yield* invoke(conversation ? { ...rest, session: (yield* latestSession(args)).id } : rest)
  })
)

export const resumeWithClaim = defineAdapter(
  {
    session: required(Words, "The session to carry on from"),
    claim: optional(
      Schema.Literal("inherit", "acquire", "none"),
      "Take over its live claim (inherit, the default), claim the work in any case, or take no claim"
    )
  },
  ({ session, claim, ...rest }, invoke) =>
    invoke({ ...rest, from_session: session, claim: claim === "acquire", no_claim: claim === "none" })
)

/** A refresh moves the revision itself, so unlike in other writes the comparison comes before it. */
export const refreshAt = <A, E, R>(expected: number, refresh: Effect.Effect<A, E, R>) =>
  Effect.flatMap(SourceIndex, (index) =>
    index.exclusively(
      Effect.gen(function* () {
        const journal = yield* Journal
        const call = yield* CallKey
        const isRepeat = call !== undefined && Option.isSome(yield* journal.receipt(call.key))
        const actual = yield* journal.revision
        return yield* isRepeat || actual === expected ? refresh : new RevisionConflict({ expected, actual })
      })
    )
  )

export const reindexAtRevision = defineAdapter({ expected_revision: writeFields.expected_revision }, (args, invoke) =>
  refreshAt(
    args.expected_revision,
    // The commit records nothing. It keeps the receipt, or gives the one that was kept.
    Effect.flatMap(invoke({}), (output) =>
      commit({ name: "source reindex", input: {}, despiteFaults: true }, () => Effect.succeed(output))
    )
  )
)
