import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CallerIdentity } from "../../../services/Call.ts"
import { ClientHooks } from "../../../services/ClientHooks.ts"
import { Files } from "../../../services/Files.ts"
import { Journal } from "../../../services/Journal.ts"
import { RuleViolation, RunFailed } from "../../../services/domain/errors.ts"
import { flag, optional, text } from "../../../services/domain/fields.ts"
import { fieldIn, readSections, sectionNamed } from "../../../services/domain/handoff/packet.ts"
import { withoutStamp } from "../../../services/domain/handoff/stamp.ts"
import { asksForFocus, validatePacket } from "../../../services/domain/handoff/validate.ts"
import { Client } from "../../../services/domain/hosts/conversations.ts"
import { Text, Texts } from "../../../services/domain/sources/facts.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { additionFlags, Additions, buildPacket, invalidPacket, readPacket } from "./packets.ts"

/** The bootstrap prompt, then the rest of the packet. Nothing else goes to the new conversation. */
const openingMessage = (packet: string) => {
  const [body = "", prompt = ""] = withoutStamp(packet).split(/^## Bootstrap prompt\n/m)
  return `${prompt.trim()}\n\n${body.trim()}\n`
}

const titleIn = (packet: string) => {
  const title = fieldIn(sectionNamed(readSections(packet), ""), "Previous task title")?.value
  return title === "unknown" ? undefined : title
}

export const handoffTransfer = defineOperation({
  name: "handoff transfer",
  description: "With the user's consent, open one fresh Codex task from a packet; for other hosts, print the prompt",
  cli: {
    positionals: ["file"],
    flags: additionFlags,
    example: "awr handoff transfer HANDOFF.md --client codex --user-confirmed"
  },
  input: Schema.Struct({
    file: text("A packet whose added lines to carry along (default: export a new one)"),
    client: optional(Client, "The host (codex)"),
    user_confirmed: flag("The user has just said yes to a fresh task, in this conversation"),
    ...Additions.fields
  }),
  output: Schema.Struct({
    ok: Schema.Boolean,
    packet_path: Schema.String,
    prompt: Schema.String,
    thread_id: Text,
    title: Text,
    first_answer: Text,
    notes: Texts
  }),
  handler: Effect.fnUntraced(function* ({ file, client = "codex", user_confirmed, ...input }) {
    if (!user_confirmed) {
      return yield* new RuleViolation({
        message: "A fresh task needs the user's consent. Nothing was created.",
        hint: "Ask them first. Only after a clear yes, add --user-confirmed.",
        details: { rule: "consent_required" }
      })
    }
    const previous = file === undefined ? undefined : yield* readPacket(file)
    if (previous !== undefined) yield* invalidPacket(validatePacket(previous)) ?? Effect.void
    const packet_path = `.awr/handoffs/${yield* (yield* Journal).newId}.md`
    const prepare = Effect.fnUntraced(function* (title: string | undefined) {
      const packet = yield* buildPacket({ ...input, title }, { file, previous, newTask: true })
      yield* invalidPacket(validatePacket(packet)) ?? Effect.void
      yield* (yield* Files).overwrite(packet_path, packet)
      return { ok: true, packet_path, prompt: openingMessage(packet), title: title ?? titleIn(packet) ?? null }
    })
    const prepared = yield* prepare(input.title)
    if (client !== "codex") return { ...prepared, thread_id: null, first_answer: null, notes: [] }

    const source = input.conversation ?? (yield* CallerIdentity).conversation?.id
    return yield* Effect.gen(function* () {
      const codex = yield* (yield* ClientHooks).codexThreads
      const found = input.title || !source ? undefined : yield* codex.titleOf(source)
      const sent = found ? yield* prepare(found) : prepared
      const created = yield* codex.create(sent.prompt, sent.title)
      const unready = asksForFocus(created.first_answer)
        ? []
        : ["Its first answer does not ask for the focus: check it."]
      return { ...sent, ...created, notes: [...created.notes, ...unready] }
    }).pipe(
      Effect.scoped,
      Effect.catchTag(
        "RunFailed",
        ({ message, hint, details }) =>
          new RunFailed({
            message,
            hint: `${hint} Stay in this conversation; the packet is kept at ${packet_path}.`,
            details: { ...details, packet_path }
          })
      )
    )
  }),
  render: ({ thread_id, title, first_answer, notes, prompt, packet_path }) =>
    thread_id === null
      ? prompt
      : lines(
          `Created the task ${title ? `"${title}"` : thread_id}, from ${packet_path}.`,
          notes,
          "",
          first_answer?.replace(/^/gm, "> "),
          next(`open it with: codex resume ${thread_id}`)
        )
})
