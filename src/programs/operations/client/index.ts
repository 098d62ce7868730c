import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { CompiledContext, usualBudgets } from "../../../services/domain/context/packets.ts"
import { InvalidInput, InvalidTransition } from "../../../services/domain/errors.ts"
import { Observation } from "../../../services/domain/executions.ts"
import { Client } from "../../../services/domain/hosts/conversations.ts"
import { shortKey } from "../../../services/domain/projection.ts"
import { Checkpoint } from "../../../services/domain/records.ts"
import { Heartbeat, heartbeatKeys, Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { actingSession, identify } from "../caller.ts"
import { commit } from "../commit.ts"
import { deliverContext } from "../context/delivery.ts"
import { observationLines } from "../execution/view.ts"
import { flag, loopFields, loopFlags, optional, required, text, upTo, workKey, writtenFields } from "../fields.ts"
import { findWork } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { lastCheckpoint, saveCheckpoint } from "../sessions.ts"
import { operations as setup } from "../setup/index.ts"
import { takeSnapshot } from "../snapshot.ts"
import { details, lines, next, section, table } from "../text.ts"
import { bind } from "./binding.ts"
import { conversationOf } from "./conversation.ts"
import { BindingView, bindingView, clientField, flagsFor } from "./view.ts"

const Named = Schema.Struct({
  client: clientField,
  external_session: optional(upTo(256), "The host's ID of the conversation (default: the one that the host names)")
})

const conversationNamed = Effect.fnUntraced(function* ({ client, external_session }: typeof Named.Type) {
  const ambient = (yield* Workspace).identity.conversation
  const id = external_session ?? ambient?.id
  return id === undefined
    ? undefined
    : yield* conversationOf(id, client ?? (ambient?.host === "claude" ? "claude" : "codex"))
})

const requireConversation = (input: typeof Named.Type) =>
  Effect.filterOrFail(
    conversationNamed(input),
    (conversation) => conversation !== undefined,
    () => new InvalidInput({ message: "No conversation is named.", hint: "Add --external-session ID." })
  )

const clientBind = defineOperation({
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

const clientProgress = defineOperation({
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

const clientShow = defineOperation({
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

export const operations = [...setup, clientBind, clientProgress, clientShow]
