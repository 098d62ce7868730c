// Who is asking, and which session is theirs.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { CallerIdentity, type Identity } from "../../../services/Call.ts"
import { Git } from "../../../services/Git.ts"
import { heartbeatKeys, Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { ClaimConflict, InvalidInput, InvalidTransition, NotFound } from "../../../services/domain/errors.ts"
import type { WorkKey } from "../../../services/domain/ids.ts"
import { claimConflict, describeHolder } from "../../../services/domain/journal/claims.ts"
import { callerKey, type Caller, type Session } from "../../../services/domain/journal/records.ts"
import type { Party } from "../../../services/domain/proof/proof.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { findRecord } from "../project/lookup.ts"
import type { WriteInput } from "../writes/commit.ts"
import { ambientConversation } from "./ambient.ts"
import { holdingOf } from "./holdings.ts"

export interface CallerInput {
  readonly session?: string
  readonly conversation?: string
  readonly agent?: string
}

export type CallerWrite = CallerInput & WriteInput

export const findSession = (id: string) => findRecord("session", id, "session list")

/** Names are a client's own choice, so each client has a space of them where no other can reach. */
export const nameUnder = (client: string | undefined, name: string) => (client ? `http:${client}/${name}` : name)

const callerOf = (identity: Identity, checkout: string, input: CallerInput) => {
  const { conversation, user, remoteClient: client } = identity
  const as = (agent_id: string, kind: Caller["kind"], name: string) => ({
    agent_id,
    caller: { kind, name: nameUnder(client, name) }
  })
  if (input.conversation)
    return as(input.agent ?? client ?? conversation?.host ?? "agent", "conversation", input.conversation)
  const named = input.agent ?? identity.agent
  if (named) return as(named, "agent", named)
  if (conversation) return as(client ?? conversation.host, "conversation", conversation.id)
  return client ? as(client, "agent", client) : as(user, "person", `${user}@${checkout}`)
}

/** Those that the caller opened, newest first, and the one that a conversation was bound to. */
const sessionsOf = Effect.fnUntraced(function* (caller: Caller) {
  const journal = yield* Journal
  const key = callerKey(caller)
  const [conversation] =
    caller.kind === "conversation" ? yield* journal.list("conversation", { ids: [caller.name] }) : []
  return [
    ...(yield* journal.list("session", { key, open: true })),
    ...(yield* journal.list("session", { key, limit: 1 })),
    ...(conversation?.session_id ? [yield* findSession(conversation.session_id)] : [])
  ]
})

/** The caller is `--session`, else the named conversation or agent, else the host's conversation, else the user here. */
export const identify = Effect.fnUntraced(function* (input: CallerInput) {
  const identity = yield* CallerIdentity
  const conversation =
    input.session || input.agent || identity.agent ? identity.conversation : yield* ambientConversation
  if (conversation && "rivals" in conversation && conversation.rivals && !input.conversation) {
    return yield* new InvalidInput({
      message: `Several conversations of ${conversation.host} are at work here, and it does not say which one this is.`,
      hint: "Choose a name, and give it to every awr command: --agent NAME",
      details: { rule: "caller_unclear" }
    })
  }
  const who = callerOf({ ...identity, conversation }, (yield* Workspace).checkout, input)
  if (!input.session) {
    const sessions = yield* sessionsOf(who.caller)
    const session = sessions.find(({ status }) => status === "active")
    return { ...who, agent_id: session?.agent_id ?? who.agent_id, session, latest: session ?? sessions[0] }
  }
  const session = yield* findSession(input.session)
  const isTheirs = callerKey(session.caller) === callerKey(who.caller)
  if (input.conversation && !isTheirs && !(yield* sessionsOf(who.caller)).some(({ id }) => id === session.id)) {
    return yield* new InvalidInput({
      message: "That session is not that conversation's.",
      hint: "Leave out one of the two."
    })
  }
  return { agent_id: session.agent_id, caller: session.caller, session, latest: session }
})

export type Identified = Effect.Effect.Success<ReturnType<typeof identify>>

/** The session that a write acts in. It must be active; `work` picks among a caller's several. */
export const actingSession = Effect.fnUntraced(function* (input: CallerInput, work?: WorkKey) {
  const journal = yield* Journal
  const who = yield* identify(input)
  if ((input.session || input.conversation) && input.agent && who.agent_id !== input.agent) {
    return yield* new InvalidInput({
      message: `That session is ${who.agent_id}'s, not ${input.agent}'s.`,
      hint: "Leave out one of the two."
    })
  }
  const [onWork] =
    work && !input.session ? yield* journal.list("session", { key: callerKey(who.caller), open: true, work }) : []
  const session = onWork ?? who.session
  if (session?.status === "active") {
    if (work === undefined || session.work === null || session.work === work) return session
    return yield* new ClaimConflict({
      message: `That session works on ${shortKey(session.work)}, not on ${shortKey(work)}.`,
      hint: `Switch to it: awr start ${shellWord(shortKey(work))}`
    })
  }

  const last = who.latest
  const successor = last?.status === "interrupted" && last.work && (yield* holdingOf(last.work, last.branch_id))
  if (successor) {
    const { details } = claimConflict(successor)
    const message = `${shortKey(successor.claim.work)} was taken over by ${describeHolder(successor)}, so this write is refused.`
    return yield* new ClaimConflict({ message, hint: "Take other work: awr start", details })
  }
  return yield* new InvalidTransition({
    message: session
      ? `That session has ${session.status === "ended" ? "ended" : `ended (${session.status})`}.`
      : "You have no work under way.",
    hint: "Take some first: awr start"
  })
})

/** The session that a read is about, whether or not it is still active. */
export const latestSession = Effect.fnUntraced(function* (input: CallerInput) {
  const { latest } = yield* identify(input)
  return (
    latest ??
    (yield* new NotFound({ message: "You have had no session yet.", hint: "See the others': awr session list" }))
  )
})

export const partyOf = ({ agent_id: name, caller }: Pick<Session, "agent_id" | "caller">): Party => ({
  name,
  kind: caller.kind === "person" ? "person" : "agent"
})

/** The linked worktree in which the caller's shell or hooks were last seen, if they have left this checkout for one. */
export const callersFolder = Effect.fnUntraced(function* (input: CallerInput) {
  const others = yield* (yield* Git).linkedProjects
  if (others.length === 0) return undefined
  const { caller } = yield* identify(input)
  const folder = Option.getOrUndefined(yield* (yield* Journal).lastBeat(heartbeatKeys.folder(callerKey(caller))))?.name
  return [...others, (yield* (yield* Git).repository)?.mainRoot].find((root) => root === folder)
})
