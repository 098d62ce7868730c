// A conversation's subagents share its ID. Each gets a name through the hooks; a call without one may be anyone's.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import { findWorkKey, keyWord } from "../project/lookup.ts"
import { actingSession, identify, type CallerInput, type Identified } from "./caller.ts"

export interface OwnWorkInput extends CallerInput {
  readonly work?: string | undefined
}

const subagentsOf = Effect.fnUntraced(function* ({ caller }: Identified) {
  const [conversation] =
    caller.kind === "conversation" ? yield* (yield* Journal).list("conversation", { ids: [caller.name] }) : []
  return conversation?.subagents ?? []
})

const callerUnclear = (hint: string) =>
  new InvalidInput({
    message: "This conversation has subagents running, and nothing says which of them this is. Nothing was done.",
    hint,
    details: { rule: "caller_unclear" }
  })

/** The session that `save`, `verify`, `done` or `stop` is meant for. */
export const sessionMeant = Effect.fnUntraced(function* (input: OwnWorkInput) {
  const work = input.work === undefined ? undefined : yield* findWorkKey(input.work)
  const names = input.session ? [] : yield* subagentsOf(yield* identify(input))
  const theirs = yield* Effect.forEach(names, (name) => Effect.map(identify({ agent: name }), ({ session }) => session))
  const sessions = theirs.flatMap((session) => session ?? [])
  if (work === undefined && sessions.length > 0) return yield* callerUnclear("Name your task: --work KEY")
  return sessions.find((session) => session.work === work) ?? (yield* actingSession(input, work))
})

/** Otherwise one subagent would park another's task, or join it. */
export const refuseUnclearStart = Effect.fnUntraced(function* (
  who: Identified,
  own: Work | undefined,
  named: Work | undefined
) {
  if (!own || named?.id === own.id || (yield* subagentsOf(who)).length === 0) return
  return yield* callerUnclear(
    `To go on with ${shortKey(own.external_key)}: awr start ${keyWord(own.external_key)}\nTo take a task of your own, choose a name and give it to every awr command: --agent NAME`
  )
})
