import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { between, callerFields, flag, optional, writtenFields } from "../../../services/domain/fields.ts"
import {
  askingInstruction,
  migrationQuestion,
  Override,
  Timing,
  whenToAsk
} from "../../../services/domain/handoff/timing.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { callersCompactions, declineHandoff } from "../../core/conversations/compactions.ts"
import { projectLanguage } from "../../core/project/language.ts"
import { takeSnapshot } from "../../core/project/snapshot.ts"
import { defineOperation } from "../../runtime/operation.ts"

const contextPercent = optional(between(0, 100), "How full the context window is, if the host reports that")

export const handoffCheck = defineOperation({
  name: "handoff check",
  description: "Say whether to ask the user about going on in a fresh conversation",
  cli: { flags: { overrides: "override" }, example: "awr handoff check --at-boundary" },
  input: Schema.Struct({
    at_boundary: flag("A phase of the work has just ended"),
    overrides: optional(Schema.Array(Override), "A reason to ask whatever the count"),
    context_percent: contextPercent,
    cycles: optional(between(0), "Substantive work cycles so far, where nothing else is known"),
    long_phase: flag("A long phase has made many artifacts"),
    ...callerFields
  }),
  output: Schema.Struct({
    ...writtenFields,
    ...Timing.fields,
    compactions: Schema.NullOr(Schema.Number),
    language: Schema.Literal("en", "zh"),
    question: Schema.NullOr(Schema.Struct({ en: Schema.String, zh: Schema.String }))
  }),
  handler: Effect.fnUntraced(function* (input) {
    const { revision } = yield* takeSnapshot()
    const { conversation, compactions } = yield* callersCompactions(input)
    const timing = whenToAsk({ ...input, compactions, refusal: conversation.refusal })
    return {
      ok: true,
      project_revision: revision,
      ...timing,
      compactions,
      language: yield* projectLanguage,
      question: timing.ask === "no" ? null : migrationQuestion(compactions)
    }
  }),
  render: (output) =>
    lines(
      `Compactions: ${output.compactions ?? "not observed"}`,
      askingInstruction(output, output.compactions, output.language) ?? `Do not ask (${output.reason}). Carry on.`
    )
})

export const handoffDecline = defineOperation({
  name: "handoff decline",
  description: "Record that the user does not want a fresh conversation now",
  cli: { example: "awr handoff decline" },
  input: Schema.Struct({ context_percent: contextPercent, ...callerFields }),
  output: Schema.Struct({ ...writtenFields, compactions: Schema.NullOr(Schema.Number) }),
  handler: declineHandoff,
  render: () =>
    lines(
      "Noted. The question returns with another compaction, at 85% of the window, or for a safety reason.",
      next("carry on")
    )
})
