import * as Schema from "effect/Schema"
import { between, flag, optional, required, text } from "../../../services/domain/fields.ts"
import { Text } from "../../../services/domain/sources/facts.ts"
import { BindingView, clientField } from "../../core/conversations/conversation.ts"
import { receiveHookEvent } from "../../core/conversations/hook-events.ts"
import { defineOperation } from "../../runtime/operation.ts"

const Input = Schema.Struct({
  client: clientField,
  work: text("The work for a conversation that has started none"),
  max_bytes: optional(between(2000), "The host's limit on context, where it was raised"),
  part: optional(between(1), "Which of several handlers this is"),
  parts: optional(between(1), "How many handlers share the context"),
  insist: flag("At a stop, send the agent back once if it has unsaved work"),
  payload: required(Schema.Unknown, "The host's JSON, on standard input")
})

export const hook = defineOperation({
  name: "client hook",
  description: "Receive a lifecycle event from a host; installed hooks call this",
  cli: { stdin: "payload", example: "awr client hook --client generic < event.json" },
  input: Input,
  output: Schema.Struct({
    continue: Schema.Literal(true),
    hookSpecificOutput: Schema.optional(
      Schema.Struct({ hookEventName: Schema.String, additionalContext: Schema.String })
    ),
    awr: Schema.Struct({
      binding: BindingView,
      checkpoint_saved: Schema.Boolean,
      duplicate: Schema.Boolean,
      checkpoint_id: Text,
      /** What is printed without --json. */
      native_output: Schema.String
    })
  }),
  handler: receiveHookEvent,
  render: ({ awr }) => awr.native_output
})

export const operations = [hook]
