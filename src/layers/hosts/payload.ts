import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { Delivery } from "../../services/ClientHooks.ts"
import { Files } from "../../services/Files.ts"
import { Workspace, type Launch } from "../../services/Workspace.ts"
import { decodeInput, describeMismatch } from "../../services/domain/decode.ts"
import { InvalidInput } from "../../services/domain/errors.ts"
import { sha256 } from "../../services/domain/hash.ts"
import type { Client, HookEvent, HookKind } from "../../services/domain/hosts/conversations.ts"
import { Host } from "../../services/domain/hosts/known.ts"
import { limits } from "../../services/domain/limits.ts"
import { unnamedCall } from "./claude/naming.ts"
import type { HookFields } from "./dialect.ts"
import { dialectOf, hosts } from "./hosts.ts"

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
  stop_hook_active: Schema.optional(Schema.NullOr(Schema.Boolean)),
  background_tasks: Schema.optional(Schema.Unknown),
  tool_name: Maybe,
  tool_input: Schema.optional(Schema.Unknown),
  awr_compaction: Schema.optional(Schema.Unknown)
})

const kinds = new Map<string, HookKind>([
  ["SessionStart", "start"],
  ["UserPromptSubmit", "prompt"],
  ["PostToolUse", "after_tool"],
  ["PreCompact", "before_compaction"],
  ["PostCompact", "compacted"],
  ["Stop", "pause"],
  ["Interrupt", "pause"],
  ["SessionEnd", "end"]
])

/** A subagent's events carry its parent's session ID, but say nothing about the parent's context. */
const subagentKinds = new Map<string, HookKind>([
  ["SubagentStart", "subagent_start"],
  ["PreToolUse", "before_tool"],
  ["SubagentStop", "subagent_stop"]
])

/** The host that is running Claude Code's hooks, and whether its own will answer this event too. */
const borrowerOf = Effect.fnUntraced(function* (fields: HookFields, env: Launch["env"]) {
  const client = Host.literals.find((host) => hosts[host].dialect.borrowsHooks?.sent(fields, env))
  if (!client) return undefined
  const settings = yield* Effect.option(
    (yield* Files).readText(hosts[client].dialect.borrowsHooks?.file ?? "", limits.inputBytes)
  )
  return { client, hasOwnHooks: Option.exists(settings, (text) => text.includes(`client hook --client ${client}`)) }
})

export const interpret = Effect.fnUntraced(function* (named: Client, input: unknown, part: number, env: Launch["env"]) {
  const files = yield* Files
  const borrower = named === "claude" && Predicate.isRecord(input) ? yield* borrowerOf(input, env) : undefined
  const client = borrower?.client ?? named
  const dialect = dialectOf(client)
  const payload = yield* Either.mapLeft(
    decodeInput(Payload, dialect.translate && Predicate.isRecord(input) ? dialect.translate(input) : input, "ignore"),
    (mismatch) =>
      new InvalidInput({
        message: `In the hook's payload, ${describeMismatch(mismatch)}.`,
        hint: "It needs session_id, cwd and hook_event_name."
      })
  )
  // The agent may have gone to a folder that the user added, and it is still this project's conversation.
  const home = env[dialect.variables?.project ?? ""]
  yield* Effect.catchIf(
    files.confine(payload.cwd),
    () => Boolean(home),
    () => files.confine(home ?? "")
  )

  const name = payload.hook_event_name
  const subagent = payload.agent_id ? `${client}-${sha256(payload.agent_id).slice(0, 6)}` : undefined
  const isAnsweredElsewhere = borrower !== undefined && (borrower.hasOwnHooks || part > 1)
  const own = new Map(Object.entries(dialect.events ?? {}))
  const kind =
    isAnsweredElsewhere || (subagent && !dialect.namesSubagents)
      ? "other"
      : ((subagent ? subagentKinds.get(name) : (own.get(name) ?? kinds.get(name))) ?? "other")
  const call =
    kind === "before_tool" && Predicate.isRecord(payload.tool_input)
      ? unnamedCall(payload.tool_name ?? "", payload.tool_input)
      : undefined
  const hostProcess = env[dialect.variables?.process ?? ""]
  const event: HookEvent = {
    name,
    kind,
    conversation: payload.session_id,
    model: payload.model ?? undefined,
    early: payload.source === "compact" && dialect.restartsBeforePostCompact === true,
    racesPrompt: kind === "start" && payload.source === dialect.startBesidePrompt && payload.source !== undefined,
    takesContext: kind !== "other" && !subagent && dialect.contextEvents.includes(name),
    canSendBack:
      kind === "pause" && name !== "Interrupt" && !payload.stop_hook_active && dialect.sendBack !== undefined,
    mayFollowLoss: dialect.repeatsContext,
    process: hostProcess && `${(yield* Workspace).machine}:${hostProcess}`,
    subagent,
    isIdle: kind === "pause" && Array.isArray(payload.background_tasks) && payload.background_tasks.length === 0,
    startsWork: call?.startsWork,
    measurement: payload.awr_compaction
  }

  const answer: Delivery["answer"] = ({ context, sendBack, callerName }, notices) => {
    if (call && callerName)
      return JSON.stringify({ hookSpecificOutput: { hookEventName: name, updatedInput: call.named(callerName) } })
    if (sendBack && dialect.sendBack) return dialect.sendBack(sendBack)
    const text = context === undefined ? dialect.withoutContext : dialect.withContext(name, context)
    if (notices.length === 0 || !dialect.showsMessages || !dialect.contextEvents.includes(name)) return text
    return JSON.stringify({ ...JSON.parse(text || "{}"), systemMessage: `AWR: ${notices.join(" ")}` })
  }
  return { client, isBorrowed: borrower !== undefined, event, answer } satisfies Delivery
})
