import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Heartbeat, heartbeatKeys, Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { CompiledContext } from "../../../services/domain/context/packets.ts"
import {
  flag,
  loopFields,
  loopFlags,
  optional,
  required,
  text,
  upTo,
  workKey,
  writtenFields
} from "../../../services/domain/fields.ts"
import { Client } from "../../../services/domain/hosts/conversations.ts"
import { Observation } from "../../../services/domain/journal/executions.ts"
import { Checkpoint } from "../../../services/domain/journal/records.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { details, lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { bindConversation, saveConversationProgress } from "../../core/conversations/binding.ts"
import {
  bindingView,
  BindingView,
  ConversationName,
  conversationNamed,
  flagsFor
} from "../../core/conversations/conversation.ts"
import { observationLines } from "../../core/executions/observe.ts"
import { takeSnapshot } from "../../core/project/snapshot.ts"
import { identify } from "../../core/sessions/caller.ts"
import { lastCheckpoint } from "../../core/sessions/checkpoints.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { operations as setup } from "./install.ts"

export const clientShow = defineOperation({
  name: "client show",
  description: "Show a conversation's work, and when each host's hooks last fired here",
  cli: { example: "awr client show --client claude" },
  input: ConversationName,
  output: Schema.Struct({
    ...writtenFields,
    binding: Schema.NullOr(BindingView),
    checkpoint: Schema.NullOr(Checkpoint),
    last_event: Schema.NullOr(Heartbeat),
    clients: Schema.Array(Schema.Struct({ client: Client, last_event: Schema.NullOr(Heartbeat) }))
  }),
  handler: Effect.fnUntraced(function* (input) {
    const { revision } = yield* takeSnapshot()
    const journal = yield* Journal
    const { checkout } = yield* Workspace
    const lastBeat = (key: string) => Effect.map(journal.lastBeat(key), Option.getOrNull)
    const conversation = yield* conversationNamed(input)
    const session = conversation && (yield* identify({ conversation: conversation.id })).latest
    return {
      ok: true,
      project_revision: revision,
      binding: conversation ? bindingView(conversation, session) : null,
      checkpoint: (session && (yield* lastCheckpoint(session))) ?? null,
      last_event: conversation ? yield* lastBeat(heartbeatKeys.conversation(conversation.id)) : null,
      clients: yield* Effect.forEach(input.client ? [input.client] : Client.literals, (client) =>
        Effect.map(lastBeat(heartbeatKeys.client(client, checkout)), (last_event) => ({ client, last_event }))
      )
    }
  }),
  render: ({ binding, checkpoint, clients }) =>
    lines(
      binding
        ? `Conversation ${binding.external_session}${binding.ended ? ", ended" : ""}`
        : "No conversation is named.",
      details({
        Work: binding && shortKey(binding.work ?? "none"),
        "Next action": checkpoint?.next_action,
        Compactions: binding?.compactions
      }),
      section(
        "The last hook event in this checkout",
        table(
          clients.map(({ client, last_event: last }) => [
            client,
            last ? `${last.name} at ${new Date(last.at).toISOString()}` : "none has arrived"
          ])
        )
      ),
      next(clients.some(({ last_event }) => last_event) ? "awr status" : "awr client install --client codex, or claude")
    )
})

export const clientProgress = defineOperation({
  name: "client progress",
  description: "Save a conversation's next action before its host loses it",
  cli: { flags: loopFlags, example: 'awr client progress --external-session chat-7 --next-action "Apply the review"' },
  input: Schema.Struct({
    ...ConversationName.fields,
    next_action: required(upTo(4096), "The very next thing to do"),
    digest: optional(upTo(8192), "What was finished"),
    ...loopFields,
    clear_open_loops: flag("Close every earlier open loop")
  }),
  output: Schema.Struct({ ...writtenFields, binding: BindingView, checkpoint: Checkpoint }),
  handler: saveConversationProgress,
  render: ({ binding, checkpoint }) =>
    lines(`Saved ${shortKey(checkpoint.work ?? "the session")}.`, next(`awr client show ${flagsFor(binding)}`))
})

export const clientBind = defineOperation({
  name: "client bind",
  description: "Tie a host's conversation to work, and print its context; installs nothing",
  cli: { example: "awr client bind --client generic --external-session chat-7 --work CART-2" },
  input: Schema.Struct({
    ...ConversationName.fields,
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
  handler: bindConversation,
  render: ({ binding, context, observations }) =>
    lines(
      `Bound to session ${binding.session_id}.`,
      "",
      context.work_context?.rendered_context.trimEnd(),
      observationLines(observations)
    )
})

export const operations = [...setup, clientBind, clientProgress, clientShow]
