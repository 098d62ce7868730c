// Which conversation a call comes from, where the environment alone does not settle it. The hooks do.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { CallerIdentity } from "../../../services/Call.ts"
import { heartbeatKeys, Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import type { Host } from "../../../services/domain/hosts/known.ts"
import { silenceMs } from "../../../services/domain/journal/claims.ts"
import { callerKey, type Caller } from "../../../services/domain/journal/records.ts"

const mostRecent = 20

/** The conversations of a host that has no ID in its shell: those here that have not ended, the latest heard first. */
const liveConversations = Effect.fnUntraced(function* (host: Host) {
  const journal = yield* Journal
  const { checkout } = yield* Workspace
  const recent = yield* journal.list("conversation", { limit: mostRecent })
  const heard = yield* Effect.forEach(
    recent.filter((it) => it.client === host && it.checkout === checkout && !it.ended),
    ({ id }) =>
      Effect.map(journal.lastBeat(heartbeatKeys.conversation(id)), (beat) => ({
        id,
        at: Option.getOrUndefined(beat)?.at ?? 0
      }))
  )
  const now = yield* journal.now
  return heard.sort((a, b) => b.at - a.at).filter(({ at }, place) => place === 0 || now - at < silenceMs)
})

/** `rivals` counts the other conversations that it could equally be. */
export const ambientConversation = Effect.gen(function* () {
  const { conversation, hosts = [], isServed, remoteClient } = yield* CallerIdentity
  if (remoteClient || hosts.length === 0 || (hosts.length === 1 && conversation && !isServed))
    return conversation && { ...conversation, rivals: 0 }
  const journal = yield* Journal
  const { checkout } = yield* Workspace
  const candidates = yield* Effect.forEach(hosts, ({ host, id }) =>
    Effect.map(id ? Effect.succeed([{ id }]) : liveConversations(host), (live) => ({
      host,
      id: live[0]?.id,
      rivals: Math.max(0, live.length - 1)
    }))
  )
  // A host that was started from another's shell began its conversation later.
  const [known] = yield* journal.list("conversation", { ids: candidates.flatMap(({ id }) => id ?? []) })
  const chosen = candidates.find(({ id }) => id && id === known?.id) ?? candidates.find(({ id }) => id) ?? candidates[0]
  // After /clear the host's process is in a new conversation, and has told its MCP servers nothing.
  const current =
    isServed && known?.process
      ? Option.getOrUndefined(yield* journal.lastBeat(heartbeatKeys.process(known.process)))?.name
      : undefined
  return chosen && { ...chosen, id: current ?? chosen.id ?? `${chosen.host}@${checkout}` }
})

/** An MCP server stays in the folder where it was started, so it has to be told where its caller has gone. */
export const noteFolder = Effect.fnUntraced(function* (caller: Caller) {
  if (caller.kind === "person" || (yield* CallerIdentity).isServed) return
  yield* (yield* Journal).beat(heartbeatKeys.folder(callerKey(caller)), (yield* Workspace).root)
})
