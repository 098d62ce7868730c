import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ContextCompiler } from "../../../services/ContextCompiler.ts"
import { Bootstrap, CompiledContext, usualBudgets } from "../../../services/domain/context/packets.ts"
import {
  between,
  branch,
  budget,
  flag,
  fromCheckpoint,
  optional,
  scopeFields,
  scopeFlags,
  subjectFields,
  text
} from "../../../services/domain/fields.ts"
import { gapFailure, selectContext } from "../../core/context/selection.ts"
import { queryFields, queryResult, takeSnapshot } from "../../core/project/snapshot.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { delta } from "./delta.ts"

const selection = { ...subjectFields, budget }

const bootstrap = defineOperation({
  name: "context bootstrap",
  description: "Print the smallest context that lets an agent find its place (L0)",
  cli: { example: "awr context bootstrap --work CART-2" },
  input: Schema.Struct(selection),
  output: Schema.Struct({ ...queryFields, ...Bootstrap.fields }),
  handler: Effect.fnUntraced(function* (input) {
    const snapshot = yield* takeSnapshot()
    const request = { ...(yield* selectContext(input)), budget: input.budget ?? usualBudgets.bootstrap }
    const packet = yield* (yield* ContextCompiler).bootstrap(request)
    return { ...queryResult(snapshot), ...packet, ok: packet.context.complete }
  }),
  render: ({ rendered_context }) => rendered_context,
  failure: ({ context }) => gapFailure(context.gaps)
})

const compile = defineOperation({
  name: "context compile",
  description: "Print all that one work item needs, within a token budget (L1)",
  cli: {
    flags: scopeFlags,
    example: "awr context compile --work CART-2 --budget 2000"
  },
  input: Schema.Struct({
    ...selection,
    branch,
    detached: flag("Use no session"),
    ...scopeFields,
    intent: text("What the context is for"),
    checkpoint: fromCheckpoint,
    after_revision: optional(between(0), "Show what happened after this project revision")
  }).pipe(
    Schema.filter(
      (input) =>
        input.checkpoint === undefined ||
        input.after_revision === undefined ||
        "Give a checkpoint or a revision, not both"
    )
  ),
  output: Schema.Struct({ ...queryFields, ...CompiledContext.fields }),
  handler: Effect.fnUntraced(function* (input) {
    const snapshot = yield* takeSnapshot()
    const request = { ...input, ...(yield* selectContext(input)), budget: input.budget ?? usualBudgets.compile }
    return { ...queryResult(snapshot), ...(yield* (yield* ContextCompiler).compile(request)) }
  }),
  render: ({ work_context, diagnostic_text }) => work_context?.rendered_context ?? diagnostic_text ?? "",
  failure: ({ completeness }) => gapFailure(completeness.issues)
})

export const operations = [bootstrap, compile, delta]
