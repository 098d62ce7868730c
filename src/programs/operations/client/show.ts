import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Client } from "../../../services/domain/hosts/conversations.ts"
import { shortKey } from "../../../services/domain/projection.ts"
import { Checkpoint } from "../../../services/domain/records.ts"
import { Heartbeat, heartbeatKeys, Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { identify } from "../caller.ts"
import { writtenFields } from "../fields.ts"
import { defineOperation } from "../operation.ts"
import { lastCheckpoint } from "../sessions.ts"
import { takeSnapshot } from "../snapshot.ts"
import { details, lines, next, section, table } from "../text.ts"
import { conversationNamed, Named } from "./named.ts"
import { BindingView, bindingView } from "./view.ts"

export const clientShow = defineOperation({
  name: "client show",
  description: "Show a conversation's work, and when each host's hooks last fired here",
  cli: { example: "awr client show --client claude" },
  input: Named,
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
