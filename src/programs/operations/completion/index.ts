import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CompletionInput } from "../../../services/domain/completion/documents.ts"
import { actingSession } from "../caller.ts"
import { commitToLedger } from "../commit.ts"
import { callerFields, flag, optional, reason, required, workKey, writeFields } from "../fields.ts"
import { findWork } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { describeChange, inView, renderTransition, responseView, TransitionResult } from "../work/transition-result.ts"
import { type Closing, completeOnConfirmation, completeOnEvidence } from "./complete.ts"
import { prepareCompletion } from "./prepare.ts"

const ClosingInput = Schema.Struct({
  work: workKey,
  reason,
  end_session: flag("End the session too"),
  response_view: responseView,
  ...callerFields,
  ...writeFields
})

const closeBy = <E, R>(
  name: string,
  input: typeof ClosingInput.Type,
  plan: (closing: Closing) => Effect.Effect<Effect.Effect.Success<ReturnType<typeof completeOnConfirmation>>, E, R>
) =>
  commitToLedger({ name, input }, ({ project }) =>
    Effect.gen(function* () {
      const work = yield* findWork(input.work)
      const session = yield* actingSession(input, work.external_key)
      const { write, changes } = yield* plan({
        project,
        work,
        session,
        reason: input.reason,
        endSession: input.end_session
      })
      return { write, result: describeChange("complete", work, input.reason, changes) }
    })
  ).pipe(Effect.map(inView(input.response_view)))

const CompleteInput = Schema.Struct({
  ...ClosingInput.fields,
  completion: required(CompletionInput, "The completion input: each criterion with its evidence")
})

const completeWork = (input: typeof CompleteInput.Type) =>
  closeBy("work complete", input, (closing) => completeOnEvidence(closing, input.completion, closing.work.acceptance))

const complete = defineOperation({
  name: "work complete",
  description: "Complete work on recorded evidence",
  cli: {
    positionals: ["work"],
    flags: { completion: "input" },
    files: { completion: "cwd" },
    example: 'awr work complete CART-2 --reason "Tests pass" --input completion.json --expected-revision 14'
  },
  input: CompleteInput,
  output: TransitionResult,
  handler: completeWork,
  render: renderTransition
})

const confirm = defineOperation({
  name: "work confirm",
  description: "Complete work that an ordinary policy covers; this never counts as verified",
  cli: { positionals: ["work"], example: 'awr work confirm DOC-1 --reason "The owner read it" --expected-revision 14' },
  input: Schema.Struct({
    ...ClosingInput.fields,
    kind: optional(
      Schema.Literal("user_confirmation", "business_check"),
      "What the completion rests on (user_confirmation)"
    )
  }),
  output: TransitionResult,
  handler: (input) =>
    closeBy("work confirm", input, (closing) => completeOnConfirmation(closing, input.kind ?? "user_confirmation")),
  render: renderTransition
})

export const completionOperations = [prepareCompletion, complete, confirm]
