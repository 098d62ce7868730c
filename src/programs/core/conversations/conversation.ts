import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { CallerIdentity } from "../../../services/Call.ts"
import { Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { optional, upTo } from "../../../services/domain/fields.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { Client, newConversation, type Conversation } from "../../../services/domain/hosts/conversations.ts"
import { Host } from "../../../services/domain/hosts/known.ts"
import { put, type Session } from "../../../services/domain/journal/records.ts"
import { Text } from "../../../services/domain/sources/facts.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { ambientConversation } from "../sessions/ambient.ts"
import { identify } from "../sessions/caller.ts"

export const conversationOf = Effect.fnUntraced(function* (id: string, client: Client) {
  const { checkout } = yield* Workspace
  return Option.getOrElse(yield* (yield* Journal).get("conversation", id), () => newConversation(id, client, checkout))
})

/** Records a conversation's new state, if it has one. */
export const recordConversation = Effect.fnUntraced(function* (before: Conversation, after: Conversation, why: string) {
  if (hashOf(before) === hashOf(after)) return
  yield* (yield* Journal).record({
    event_type: "client.observed",
    summary: `${after.client}: ${why}`,
    importance: "low",
    puts: [put("conversation", after)]
  })
})

/** The conversation's caller is the one that its shell would be, so a named agent still comes first. */
export const callerIn = (conversation: string) =>
  Effect.flatMap(CallerIdentity, ({ agent }) => identify(agent ? {} : { conversation }))

export const clientField = optional(Client, "The host (codex)")

export const ConversationName = Schema.Struct({
  client: clientField,
  external_session: optional(upTo(256), "The host's ID of the conversation (default: the one that the host names)")
})

export const conversationNamed = Effect.fnUntraced(function* ({
  client,
  external_session
}: typeof ConversationName.Type) {
  const ambient = yield* ambientConversation
  const id = external_session ?? ambient?.id
  return id === undefined
    ? undefined
    : yield* conversationOf(id, client ?? Host.literals.find((host) => host === ambient?.host) ?? "codex")
})

export const requireConversation = (input: typeof ConversationName.Type) =>
  Effect.filterOrFail(
    conversationNamed(input),
    (conversation) => conversation !== undefined,
    () => new InvalidInput({ message: "No conversation is named.", hint: "Add --external-session ID." })
  )

export const BindingView = Schema.Struct({
  client: Client,
  external_session: Schema.String,
  session_id: Text,
  work: Text,
  ended: Schema.Boolean,
  compactions: Schema.Number
})

export const bindingView = (
  { client, id, ended, compactions }: Conversation,
  session: Session | undefined
): typeof BindingView.Type => ({
  client,
  external_session: id,
  session_id: session?.id ?? null,
  work: session?.work ?? null,
  ended,
  compactions
})

/** The flags that name this conversation in a printed command. */
export const flagsFor = ({ client, external_session }: typeof BindingView.Type) =>
  `--client ${client} --external-session ${shellWord(external_session)}`
