// A write is noted before it is sent, so that a lost response leaves a question to answer and nothing to guess.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type AwrError, explain, InvalidTransition } from "../../services/domain/errors.ts"
import { hashOf } from "../../services/domain/hash.ts"
import { ask, codeOf, flags, leavesDoubt, outcomeUnknown, withHint } from "./program.ts"
import { type Revised, SessionStarted } from "./replies.ts"
import type { State, Store, Write } from "./state.ts"

export const settled = ({ state: { pending } }: Store) =>
  pending
    ? Effect.fail(outcomeUnknown(`The outcome of the ${pending.step} step is still unknown.`, { step: pending.step }))
    : Effect.void

/** The flags that name the session of a workflow which may still act. */
export const acting = Effect.fnUntraced(function* (store: Store) {
  yield* settled(store)
  const { phase, session_id } = store.state
  if (phase === "active" && session_id !== null) return flags({ session: session_id })
  return yield* new InvalidTransition({
    message: `The workflow ${store.name} is ${phase}.`,
    hint: phase === "completed" ? "Finish it again, which only ends its session." : "Begin one: awr workflow begin"
  })
})

export const acknowledgedHash = ({ state: { context } }: Store) =>
  context?.acknowledged
    ? Effect.succeed(context.hash)
    : new InvalidTransition({
        message: context ? "The context that was last prepared is not acknowledged." : "No context is prepared.",
        hint: `${context ? "Read" : "Prepare, read"} the context, then acknowledge its context_hash.`
      })

/** `undo` takes back what was saved for a step that the program refused. */
export const whenItFails = (store: Store, step: string, undo: Partial<State> = {}) =>
  Effect.fnUntraced(function* (error: AwrError) {
    if (leavesDoubt(error)) {
      const message = `The ${step} step may or may not have taken effect. ${error.message}`
      return yield* outcomeUnknown(message, { step, cause: explain(error) })
    }
    yield* store.save({ ...undo, pending: null })
    if (codeOf(error) !== "RevisionConflict") return yield* error
    const hint = "See what changed: awr event history. To go on from there: reconcile(), or awr workflow reconcile"
    return yield* withHint(error, hint)
  })

export const contentOf = ({ args, input }: Write) => hashOf([args, input])

/** The key stays the same until a write takes effect, so even a straggling first attempt cannot be doubled. */
export const keyed = ({ id, writes }: State, write: Write, revision: number) => ({
  input: write.input,
  args: [
    ...write.args,
    ...flags({ "request-key": `workflow/${id}/${writes}/${contentOf(write).slice(0, 12)}` }),
    ...flags({ "expected-revision": revision })
  ]
})

const consequences = (state: State, write: Write, receipt: Revised): Partial<State> => {
  switch (write.step) {
    case "begin":
      return Schema.is(SessionStarted)(receipt) ? { phase: "active", session_id: receipt.session.id } : {}
    case "manage":
      return {}
    case "checkpoint":
      return { checkpoint: contentOf(write) }
    case "progress":
      return { checkpoint: null }
    case "evidence":
      return { evidence: [...state.evidence, contentOf(write)] }
    case "complete":
      return { phase: "completed", completion: receipt }
    case "end":
      return { phase: "finished" }
  }
}

export const tookEffect = (store: Store, write: Write, receipt: Revised) =>
  store.save({
    ...consequences(store.state, write, receipt),
    pending: null,
    writes: store.state.writes + 1,
    revision: receipt.project_revision
  })

export const send = Effect.fnUntraced(function* <A extends Revised, I>(
  store: Store,
  reply: Schema.Schema<A, I>,
  write: Write,
  revision: number = store.state.revision
) {
  yield* store.save({ pending: write })
  const receipt = yield* Effect.catchAll(
    ask(reply, keyed(store.state, write, revision)),
    whenItFails(store, write.step)
  )
  yield* tookEffect(store, write, receipt)
  return receipt
})
