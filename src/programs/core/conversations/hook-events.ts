// Shutdown events get about a second, so only the events that return context look at the files.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { Notices } from "../../../services/Call.ts"
import { ClientHooks, type Channel, type HookReply } from "../../../services/ClientHooks.ts"
import { heartbeatKeys, Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import {
  afterEvent,
  wantsContext,
  type Conversation,
  type HookEvent
} from "../../../services/domain/hosts/conversations.ts"
import { CheckpointId } from "../../../services/domain/ids.ts"
import { checkpointSaved } from "../../../services/domain/journal/checkpoints.ts"
import { bySession, isRoutine } from "../../../services/domain/journal/events.ts"
import type { Checkpoint, Session } from "../../../services/domain/journal/records.ts"
import { limits } from "../../../services/domain/limits.ts"
import { refuseLostJournal } from "../journal/loss.ts"
import { refuseSecrets } from "../project/files.ts"
import { findWork } from "../project/lookup.ts"
import { takeSnapshot } from "../project/snapshot.ts"
import { noteFolder } from "../sessions/ambient.ts"
import { identify } from "../sessions/caller.ts"
import { lastCheckpoint } from "../sessions/checkpoints.ts"
import { holdingOf } from "../sessions/holdings.ts"
import { endSession } from "../sessions/lifecycle.ts"
import { bindingView, callerIn, conversationOf, recordConversation } from "./conversation.ts"

/**
 * A hook's checkpoint: the saved next action and open loops, with what has changed since. It invents nothing, and it
 * keeps the baseline of the last real save, because the model has taken in nothing more. Call it in a transaction.
 */
export const saveHookCheckpoint = Effect.fnUntraced(function* (session: Session) {
  const journal = yield* Journal
  const holder = session.work === null ? undefined : (yield* holdingOf(session.work, session.branch_id))?.session
  if (session.work === null || (holder && holder.id !== session.id)) return undefined
  const last = yield* lastCheckpoint(session)
  const [work] = last ? [] : yield* (yield* SourceIndex).work({ keys: [session.work] })
  const next_action = last?.next_action ?? work?.next_action
  if (!next_action) return undefined

  const after = last?.project_revision ?? session.started_revision
  const changed = (yield* journal.list("fact", { changedAfter: after, limit: limits.sample })).map(({ id }) => id)
  const tally = yield* journal.tally({ work: session.work, branch: session.branch_id, after })
  const happened = Object.entries(tally).filter(([type]) => !isRoutine(type) || type.startsWith("execution."))
  const delivery_key = hashOf([session.id, after, changed, happened])
  if (last?.delivery_key === delivery_key) return { checkpoint: last, duplicate: true }

  const checkpoint: Checkpoint = {
    ...bySession(session),
    id: CheckpointId.make(yield* journal.newId),
    agent_id: session.agent_id,
    context_hash: session.delivered?.context_hash ?? null,
    digest: null,
    next_action,
    open_loops: last?.open_loops ?? [],
    changed_entities: [...new Set([...(last?.changed_entities ?? []), ...changed])].slice(0, limits.sample),
    project_revision: after,
    delivery_key,
    ...(last?.saved && { saved: last.saved }),
    created_at: yield* journal.now
  }
  yield* journal.record(checkpointSaved(checkpoint, session))
  return { checkpoint, duplicate: false }
})

interface HookCall extends Partial<Channel> {
  /** The work for a conversation that has started none. */
  readonly work?: string
  readonly payload: unknown
  /** At a stop, send the agent back once if it has unsaved work. */
  readonly insist?: boolean
}

const bindingModule = Effect.promise(() => import("./binding.ts"))

const briefingModule = Effect.promise(() => import("./briefing.ts"))

const remindersModule = Effect.promise(() => import("./reminders.ts"))
const compactionModule = Effect.promise(() => import("./compactions.ts"))

/** While another process holds the index, its last state serves better than no context at all. */
const snapshotInTime = (fresh: boolean) =>
  Effect.catchTag(takeSnapshot({ cached: !fresh }), "Storage", () => takeSnapshot({ cached: true }))

/** `--work` is only a default. Once the conversation has had work, or that item has closed, it no longer applies. */
const bindByDefault = Effect.fnUntraced(function* (conversation: Conversation, name: string, { model }: HookEvent) {
  if ((yield* callerIn(conversation.id)).latest) return
  const work = yield* Effect.catchTag(findWork(name), "NotFound", () => Effect.succeed(undefined))
  if (work && work.queue !== "closed") yield* (yield* bindingModule).bindSession(conversation, work, { model })
})

const recordHookEvent = Effect.fnUntraced(function* ({ client = "codex", work, part = 1 }: HookCall, event: HookEvent) {
  const journal = yield* Journal
  if (work && event.kind !== "other" && !event.subagent)
    yield* bindByDefault(yield* conversationOf(event.conversation, client), work, event)
  const before = yield* conversationOf(event.conversation, client)
  const { session, caller } = yield* callerIn(before.id)
  // Several handlers get this event. Only the first records it.
  if (part > 1) return { conversation: afterEvent(before, event), session }
  const wasAnswered = !wantsContext(before, event)

  yield* journal.beat(heartbeatKeys.conversation(before.id), event.name)
  yield* journal.beat(heartbeatKeys.client(client, (yield* Workspace).checkout), event.name)
  if (event.kind === "other" || event.kind === "before_tool") return { conversation: before, session }
  if (!event.subagent && event.kind !== "end") {
    yield* noteFolder(caller)
    if (event.process) yield* journal.beat(heartbeatKeys.process(event.process), before.id)
  }
  const conversation = afterEvent(before, event)
  for (const agent of Arr.difference(before.subagents ?? [], conversation.subagents ?? [])) {
    const { session: left } = yield* identify({ agent })
    if (left) yield* endSession(left, { status: "ended", why: "its subagent ended", park: true })
  }
  yield* recordConversation(before, conversation, event.name)
  const leaving = event.kind === "before_compaction" || event.kind === "pause" || event.kind === "end"
  return {
    conversation,
    session,
    wasAnswered,
    kept: session && leaving ? yield* saveHookCheckpoint(session) : undefined
  }
})

/** What is said to a subagent, or to an agent that has not saved. */
const replyTo = Effect.fnUntraced(function* (
  { insist }: HookCall,
  event: HookEvent,
  conversation: Conversation,
  session: Session | undefined
) {
  const { kind, subagent } = event
  if (subagent && kind === "subagent_start") {
    return {
      context: `AWR: to take a task of your own, run \`awr start --agent ${subagent}\`, and give that name to every awr command and tool.`
    }
  }
  // A subagent that has never taken anything is helping with its parent's task.
  if (subagent && kind === "before_tool")
    return event.startsWork || (yield* identify({ agent: subagent })).latest ? { callerName: subagent } : {}
  if (session && kind === "prompt" && event.takesContext)
    return { context: yield* (yield* remindersModule).reminder(conversation, session) }
  if (session && insist && event.canSendBack)
    return { sendBack: yield* (yield* remindersModule).reasonToGoOn(conversation, session) }
  return {}
})

export const receiveHookEvent = Effect.fnUntraced(function* (given: HookCall) {
  const hooks = yield* ClientHooks
  const journal = yield* Journal
  yield* (yield* SourceIndex).project
  const { client, event, isBorrowed, answer } = yield* hooks.interpret(
    given.client ?? "codex",
    given.payload,
    given.part ?? 1
  )
  // A host that runs another's hooks takes one answer, not numbered parts.
  const input = { ...given, client, ...(isBorrowed && { part: event.kind === "other" ? 2 : 1, parts: 1 }) }
  yield* refuseSecrets(event)
  const isWanted = wantsContext(yield* conversationOf(event.conversation, client), event)
  const snapshot = isWanted || input.work ? yield* snapshotInTime(isWanted) : undefined
  if (!snapshot) yield* refuseLostJournal

  const { conversation, session, kept, wasAnswered } = yield* journal.transact(recordHookEvent(input, event))
  // The hook of another event may have given it since the first look.
  const due = isWanted && !wasAnswered
  const versions = snapshot && due ? yield* (yield* briefingModule).briefing(snapshot, session, conversation) : []
  const reply: HookReply = due
    ? { context: yield* hooks.fit(input, versions) }
    : yield* replyTo(input, event, conversation, session)
  const { context } = reply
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
      native_output: answer(reply, (yield* Notices) ?? [])
    }
  }
})
