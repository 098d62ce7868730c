import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CompiledContext, usualBudgets } from "../../../services/domain/context/packets.ts"
import { Observation } from "../../../services/domain/executions.ts"
import { commit } from "../commit.ts"
import { deliverContext } from "../context/delivery.ts"
import { observationLines } from "../execution/view.ts"
import { text, workKey, writtenFields } from "../fields.ts"
import { findWork } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { lines } from "../text.ts"
import { bind } from "./binding.ts"
import { Named, requireConversation } from "./named.ts"
import { BindingView, bindingView } from "./view.ts"

export const clientBind = defineOperation({
  name: "client bind",
  description: "Tie a host's conversation to work, and print its context; installs nothing",
  cli: { example: "awr client bind --client generic --external-session chat-7 --work CART-2" },
  input: Schema.Struct({
    ...Named.fields,
    work: workKey,
    session: text("Attach this active session"),
    from_session: text("Carry on from this session, with its claim"),
    model: text("The model; only a label")
  }).pipe(
    Schema.filter(
      ({ session, from_session }) => !(session && from_session) || "Give --session or --from-session, not both"
    )
  ),
  output: Schema.Struct({
    ...writtenFields,
    binding: BindingView,
    context: CompiledContext,
    observations: Schema.Array(Observation)
  }),
  handler: (input) =>
    commit({ name: "client bind", input }, () =>
      Effect.gen(function* () {
        const conversation = yield* requireConversation(input)
        const work = yield* findWork(input.work)
        const { session, ...delivered } = yield* deliverContext(work, yield* bind(conversation, work, input), {
          budget: usualBudgets.compile,
          overflow: true
        })
        return { binding: bindingView(conversation, session), ...delivered }
      })
    ),
  render: ({ binding, context, observations }) =>
    lines(
      `Bound to session ${binding.session_id}.`,
      "",
      context.work_context?.rendered_context.trimEnd(),
      observationLines(observations)
    )
})
