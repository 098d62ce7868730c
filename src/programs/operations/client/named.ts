// The conversation that a command is about.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { optional, upTo } from "../fields.ts"
import { conversationOf } from "./conversation.ts"
import { clientField } from "./view.ts"

export const Named = Schema.Struct({
  client: clientField,
  external_session: optional(upTo(256), "The host's ID of the conversation (default: the one that the host names)")
})

export const conversationNamed = Effect.fnUntraced(function* ({ client, external_session }: typeof Named.Type) {
  const ambient = (yield* Workspace).identity.conversation
  const id = external_session ?? ambient?.id
  return id === undefined
    ? undefined
    : yield* conversationOf(id, client ?? (ambient?.host === "claude" ? "claude" : "codex"))
})

export const requireConversation = (input: typeof Named.Type) =>
  Effect.filterOrFail(
    conversationNamed(input),
    (conversation) => conversation !== undefined,
    () => new InvalidInput({ message: "No conversation is named.", hint: "Add --external-session ID." })
  )
