// The receiver. Shutdown events get about a second, so only the events that return context look at the files.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ClientHooks } from "../../../services/ClientHooks.ts"
import { Text } from "../../../services/domain/facts.ts"
import {
  afterEvent,
  type Conversation,
  type HookEvent,
  wantsContext
} from "../../../services/domain/hosts/conversations.ts"
import { heartbeatKeys, Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { between, optional, required, text } from "../fields.ts"
import { findWork } from "../lookup.ts"
import { defineOperation, refuseSecrets } from "../operation.ts"
import { refuseLostJournal } from "../lost-journal.ts"
import { takeSnapshot } from "../snapshot.ts"
import { callerIn, conversationOf, keepConversation } from "./conversation.ts"
import { keepPlace } from "./keep-place.ts"
import { BindingView, bindingView, clientField } from "./view.ts"

const Input = Schema.Struct({
  client: clientField,
  work: text("The work for a conversation that has started none"),
  max_bytes: optional(between(2000), "The host's limit on context, where it was raised"),
  part: optional(between(1), "Which of several handlers this is"),
  parts: optional(between(1), "How many handlers share the context"),
  payload: required(Schema.Unknown, "The host's JSON, on standard input")
})
type Input = typeof Input.Type

const bindingModule = Effect.promise(() => import("./binding.ts"))
const briefingModule = Effect.promise(() => import("./briefing.ts"))
const compactionModule = Effect.promise(() => import("../session/measurements.ts"))

/** While another process holds the index, its last state serves better than no context at all. */
const snapshotInTime = (fresh: boolean) =>
  Effect.catchTag(takeSnapshot({ cached: !fresh }), "Storage", () => takeSnapshot({ cached: true }))

/** `--work` is only a default. Once the conversation has had work, or that item has closed, it no longer applies. */
const bindByDefault = Effect.fnUntraced(function* (conversation: Conversation, name: string, { model }: HookEvent) {
  if ((yield* callerIn(conversation.id)).latest) return
  const work = yield* Effect.catchTag(findWork(name), "NotFound", () => Effect.succeed(undefined))
  if (work && work.queue !== "closed") yield* (yield* bindingModule).bind(conversation, work, { model })
})

const takeNote = Effect.fnUntraced(function* ({ client = "codex", work, part = 1 }: Input, event: HookEvent) {
  const journal = yield* Journal
  if (work && event.kind !== "other")
    yield* bindByDefault(yield* conversationOf(event.conversation, client), work, event)
  const before = yield* conversationOf(event.conversation, client)
  const { session } = yield* callerIn(before.id)
  // Of the handlers that share one event, the first keeps the books.
  if (part > 1) return { conversation: afterEvent(before, event), session }

  yield* journal.beat(heartbeatKeys.conversation(before.id), event.name)
  yield* journal.beat(heartbeatKeys.client(client, (yield* Workspace).checkout), event.name)
  if (event.kind === "other") return { conversation: before, session }
  const conversation = afterEvent(before, event)
  yield* keepConversation(before, conversation, event.name)
  const leaving = event.kind === "before_compaction" || event.kind === "pause" || event.kind === "end"
  return { conversation, session, kept: session && leaving ? yield* keepPlace(session) : undefined }
})

const hook = defineOperation({
  name: "client hook",
  description: "Receive a lifecycle event from a host; installed hooks call this",
  cli: { stdin: "payload", advisory: true, example: "awr client hook --client generic < event.json" },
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
  handler: Effect.fnUntraced(function* (input) {
    const hooks = yield* ClientHooks
    const journal = yield* Journal
    const { client = "codex" } = input
    yield* (yield* SourceIndex).project
    const event = yield* hooks.interpret(client, input.payload)
    yield* refuseSecrets(event)
    const due = wantsContext(yield* conversationOf(event.conversation, client), event)
    const snapshot = due || input.work ? yield* snapshotInTime(due) : undefined
    if (!snapshot) yield* refuseLostJournal

    const { conversation, session, kept } = yield* journal.transact(takeNote(input, event))
    const versions = snapshot && due ? yield* (yield* briefingModule).briefing(snapshot, session, conversation) : []
    const context = due ? yield* hooks.fit({ ...input, client }, versions) : undefined
    if (session && event.kind === "compacted" && event.measurement !== undefined) {
      yield* (yield* compactionModule).observeFromHook(session, event.measurement)
    }
    return {
      continue: true as const,
      ...(context !== undefined && { hookSpecificOutput: { hookEventName: event.name, additionalContext: context } }),
      awr: {
        binding: bindingView(conversation, session),
        checkpoint_saved: kept?.duplicate === false,
        duplicate: kept?.duplicate ?? false,
        checkpoint_id: kept?.checkpoint.id ?? null,
        native_output: hooks.answer(client, event, context)
      }
    }
  }),
  render: ({ awr }) => awr.native_output
})

export const operations = [hook]
