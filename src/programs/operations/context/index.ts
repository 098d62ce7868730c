import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ContextCompiler } from "../../../services/ContextCompiler.ts"
import { Bootstrap, CompiledContext, type Gap, usualBudgets } from "../../../services/domain/context/packets.ts"
import { ContextIncomplete } from "../../../services/domain/errors.ts"
import { plural } from "../../../services/domain/wording.ts"
import { between, branch, budget, flag, optional, text } from "../fields.ts"
import { defineOperation } from "../operation.ts"
import { queryFields, queryResult, takeSnapshot } from "../snapshot.ts"
import { delta } from "./delta.ts"
import { fromCheckpoint, scopeFields, scopeFlags, subjectFields } from "./fields.ts"
import { selectContext } from "./selection.ts"

const selection = { ...subjectFields, budget }

export const incomplete = (gaps: ReadonlyArray<Gap>) =>
  gaps[0] &&
  new ContextIncomplete({
    message: `The context has ${plural(gaps.length, "gap")}: ${gaps[0].reason}`,
    hint: "The text is still delivered. To see how to close the gaps: awr intake inspect",
    details: { issues: gaps }
  })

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
  failure: ({ context }) => incomplete(context.gaps)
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
  failure: ({ completeness }) => incomplete(completeness.issues)
})

export const operations = [bootstrap, compile, delta]
