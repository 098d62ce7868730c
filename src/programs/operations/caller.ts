// Who is asking, and which session is theirs.
import * as Effect from "effect/Effect"
import { claimConflict, holderName } from "../../services/domain/claims.ts"
import { ClaimConflict, InvalidInput, InvalidTransition, NotFound } from "../../services/domain/errors.ts"
import { shortKey } from "../../services/domain/projection.ts"
import { type Caller, callerKey } from "../../services/domain/records.ts"
import { shellWord } from "../../services/domain/wording.ts"
import { Journal } from "../../services/Journal.ts"
import { Workspace } from "../../services/Workspace.ts"
import { holdingsOn } from "./holdings.ts"
import { findRecord } from "./lookup.ts"

export interface CallerInput {
  readonly session?: string
  readonly agent?: string
}

export const findSession = (id: string) => findRecord("session", id, "session list")

const ambientCaller = ({ identity, checkout }: Workspace["Type"], named = identity.agent) => {
  const as = (agent_id: string, kind: Caller["kind"], name: string) => ({ agent_id, caller: { kind, name } })
  if (named) return as(named, "agent", named)
  const { conversation, user } = identity
  return conversation
    ? as(conversation.host, "conversation", conversation.id)
    : as(user, "person", `${user}@${checkout}`)
}

/** The caller is `--session`, else the named agent, else the host's conversation, else the user in this checkout. */
export const identify = Effect.fnUntraced(function* (input: CallerInput) {
  if (input.session) {
    const session = yield* findSession(input.session)
    return { agent_id: session.agent_id, caller: session.caller, session, latest: session }
  }
  const journal = yield* Journal
  const who = ambientCaller(yield* Workspace, input.agent)
  const key = callerKey(who.caller)
  const [active] = yield* journal.list("session", { key, open: true, limit: 1 })
  const [latest] = active ? [active] : yield* journal.list("session", { key, limit: 1 })
  return { ...who, session: active, latest }
})

export type Identified = Effect.Effect.Success<ReturnType<typeof identify>>

/** The session that a write acts in. It must be active; `work` picks among a caller's several. */
export const actingSession = Effect.fnUntraced(function* (input: CallerInput, work?: string) {
  const journal = yield* Journal
  const who = yield* identify(input)
  if (input.session && input.agent && who.agent_id !== input.agent) {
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
  const successor = last?.status === "interrupted" && last.work && (yield* holdingsOn(last.branch_id)).get(last.work)
  if (successor) {
    const { details } = claimConflict(successor)
    const message = `${shortKey(successor.claim.work)} was taken over by ${holderName(successor.session)}, so this write is refused.`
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
