// Who is asking, and which session is theirs.
import * as Effect from "effect/Effect"
import { NotFound } from "../../services/domain/errors.ts"
import { type Caller, callerKey } from "../../services/domain/records.ts"
import { Journal } from "../../services/Journal.ts"
import { Workspace } from "../../services/Workspace.ts"

export interface CallerInput {
  readonly session?: string
  readonly agent?: string
}

export const findSession = (id: string) =>
  Effect.flatMap(Journal, (journal) => journal.get("session", id)).pipe(
    Effect.flatten,
    Effect.catchTag(
      "NoSuchElementException",
      () => new NotFound({ message: `There is no session ${id}.`, hint: "Leave out --session to act as yourself." })
    )
  )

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
