import * as Schema from "effect/Schema"
import { Text } from "../../../services/domain/facts.ts"
import { Client, type Conversation } from "../../../services/domain/hosts/conversations.ts"
import type { Session } from "../../../services/domain/records.ts"
import { shellWord } from "../../../services/domain/wording.ts"
import { optional } from "../fields.ts"

export const clientField = optional(Client, "The host (codex)")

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
