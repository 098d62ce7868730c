import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { decodeInput, describeMismatch } from "../../services/domain/decode.ts"
import { InvalidInput } from "../../services/domain/errors.ts"
import type { HookEvent } from "../../services/domain/hosts/conversations.ts"
import { Files } from "../../services/Files.ts"
import type { Dialect } from "./dialects.ts"

const Name = Schema.String.pipe(
  Schema.filter((name) => (name !== "" && name.length <= 256) || "takes 1 to 256 characters")
)
const Maybe = Schema.optional(Schema.NullOr(Schema.String))

/** Prompts, summaries and transcript paths are in the payload too. They are dropped here, unread. */
const Payload = Schema.Struct({
  session_id: Name,
  cwd: Schema.String,
  hook_event_name: Name,
  model: Maybe,
  source: Maybe,
  agent_id: Maybe,
  awr_compaction: Schema.optional(Schema.Unknown)
})

const kinds = new Map<string, HookEvent["kind"]>([
  ["SessionStart", "start"],
  ["UserPromptSubmit", "prompt"],
  ["PreCompact", "before_compaction"],
  ["PostCompact", "compacted"],
  ["Stop", "pause"],
  ["Interrupt", "pause"],
  ["SessionEnd", "end"]
])

export const interpret = Effect.fnUntraced(function* (dialect: Dialect, input: unknown) {
  const payload = yield* Either.mapLeft(
    decodeInput(Payload, input, "ignore"),
    (mismatch) =>
      new InvalidInput({
        message: `In the hook's payload, ${describeMismatch(mismatch)}.`,
        hint: "It needs session_id, cwd and hook_event_name."
      })
  )
  yield* (yield* Files).confine(payload.cwd)
  const name = payload.hook_event_name
  // A subagent's events carry its parent's session ID, but say nothing about the parent's context.
  const kind = payload.agent_id ? "other" : (kinds.get(name) ?? "other")
  return {
    name,
    kind,
    conversation: payload.session_id,
    model: payload.model ?? undefined,
    early: payload.source === "compact" && dialect.restartsBeforePostCompact === true,
    takesContext: kind !== "other" && dialect.contextEvents.includes(name),
    measurement: payload.awr_compaction
  } satisfies HookEvent
})
