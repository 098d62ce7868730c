import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidTransition } from "../../../services/domain/errors.ts"
import { shortKey } from "../../../services/domain/projection.ts"
import { Checkpoint } from "../../../services/domain/records.ts"
import { actingSession, identify } from "../caller.ts"
import { commit } from "../commit.ts"
import { flag, loopFields, loopFlags, optional, required, upTo, writtenFields } from "../fields.ts"
import { defineOperation } from "../operation.ts"
import { lastCheckpoint, saveCheckpoint } from "../sessions.ts"
import { lines, next } from "../text.ts"
import { Named, requireConversation } from "./named.ts"
import { BindingView, bindingView, flagsFor } from "./view.ts"

export const clientProgress = defineOperation({
  name: "client progress",
  description: "Save a conversation's next action before its host loses it",
  cli: { flags: loopFlags, example: 'awr client progress --external-session chat-7 --next-action "Apply the review"' },
  input: Schema.Struct({
    ...Named.fields,
    next_action: required(upTo(4096), "The very next thing to do"),
    digest: optional(upTo(8192), "What was finished"),
    ...loopFields,
    clear_open_loops: flag("Close every earlier open loop")
  }),
  output: Schema.Struct({ ...writtenFields, binding: BindingView, checkpoint: Checkpoint }),
  handler: (input) =>
    commit({ name: "client progress", input, despiteFaults: true }, () =>
      Effect.gen(function* () {
        const conversation = yield* requireConversation(input)
        if (!(yield* identify({ conversation: conversation.id })).latest) {
          return yield* new InvalidTransition({
            message: `The conversation ${conversation.id} has taken no work.`,
            hint: `Tie it to some: awr client bind ${flagsFor(bindingView(conversation, undefined))} --work KEY`
          })
        }
        const session = yield* actingSession({ conversation: conversation.id })
        const close_loops = input.clear_open_loops
          ? (yield* lastCheckpoint(session))?.open_loops.map((_, at) => at + 1)
          : input.close_loops
        return {
          binding: bindingView(conversation, session),
          checkpoint: yield* saveCheckpoint(session, { ...input, close_loops })
        }
      })
    ),
  render: ({ binding, checkpoint }) =>
    lines(`Saved ${shortKey(checkpoint.work ?? "the session")}.`, next(`awr client show ${flagsFor(binding)}`))
})
