// From a work item to an acknowledged context.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { randomBytes } from "node:crypto"
import { type AwrError, explain, MutationConflict, SourceConflict } from "../../services/domain/errors.ts"
import { shellWord } from "../../services/domain/text/wording.ts"
import type * as Input from "./inputs.ts"
import { ask, codeOf, flags, negotiate, viewFlags, withHint } from "./program.ts"
import { Context, SessionStarted, WorkAssessed, WorkManaged, WorkPrepared, WorkShown } from "./replies.ts"
import { createStore, findStore, removeStore, standingOf, type Store } from "./state.ts"
import { acting, send, settled } from "./writes.ts"

const nameFor = (work: string) => work.slice(-100).replace(/^\W|[^\w.-]/g, "_")

export const begin = Effect.fnUntraced(function* (input: typeof Input.Begin.Type) {
  yield* negotiate("work.read", "context.compile", "session.checkpoint")
  const shown = yield* ask(WorkShown, { args: ["work", "show", input.work] })
  const work = shown.work.external_key
  const name = input.workflow ?? nameFor(work)

  const earlier = yield* findStore(name)
  if (earlier && earlier.state.phase !== "opening") {
    return yield* new MutationConflict({
      message: `The workflow ${name} exists, and is ${earlier.state.phase}.`,
      hint: "Open that one, or give the new one another name with --workflow."
    })
  }
  if (earlier) yield* Effect.zipRight(settled(earlier), removeStore(earlier))

  const store = yield* createStore(name, {
    ...{ version: 1, id: randomBytes(6).toString("hex"), work, session_id: null, phase: "opening" },
    ...{ revision: shown.project_revision, writes: 0, context: null, pending: null },
    ...{ checkpoint: null, evidence: [], runs: [], reports: [], completion: null }
  })
  const { agent, provider = "unspecified", model = "unspecified" } = input
  const args = ["session", "start", ...flags({ work, claim: true, agent, provider, model })]
  yield* Effect.tapError(send(store, SessionStarted, { step: "begin", args }), () =>
    store.state.pending ? Effect.void : removeStore(store)
  )
  return standingOf(store)
})

const recordManagement = Effect.fnUntraced(function* (
  store: Store,
  { management }: typeof WorkAssessed.Type,
  observed: (typeof Input.Prepare.Type)["observation"]
) {
  if (!observed && !management.record_required) return undefined
  // A record that AWR asks for must not invent facts: it repeats the last ones, or leaves all of them unknown.
  const observation = observed ??
    management.observation ?? { observed_at: yield* Clock.currentTimeMillis, note: "The host observed nothing." }
  return yield* send(store, WorkManaged, {
    step: "manage",
    args: ["work", "manage", ...(yield* acting(store))],
    input: { work: store.state.work, contract_fingerprint: management.contract_fingerprint, observation }
  })
})

const delivered = ({ work_context }: typeof Context.Type) => ({ hash: work_context.context_hash, acknowledged: false })

const hasGaps = (error: AwrError) => codeOf(error) === "ContextIncomplete"

const refuseGaps = ({ state }: Store, error: AwrError) => {
  const text = `Its text is in details.result, or see: awr work prepare ${shellWord(state.work)}`
  return Effect.fail(
    withHint(error, `${text}\nIt cannot be acknowledged until the gaps are closed: awr intake inspect`)
  )
}

/** Whatever comes of the call that follows, the earlier context no longer counts as read. */
const selectAfresh = Effect.fnUntraced(function* (store: Store, { goals }: typeof Input.Compile.Type) {
  const session = yield* acting(store)
  yield* store.save({ context: null })
  return [...session, ...flags({ goal: goals })]
})

export const context = Effect.fnUntraced(function* (store: Store, input: typeof Input.Compile.Type) {
  const args = ["context", "compile", ...flags({ work: store.state.work }), ...(yield* selectAfresh(store, input))]
  const compiled = yield* Effect.catchIf(ask(Context, { args }), hasGaps, (error) => refuseGaps(store, error))
  yield* store.save({ context: delivered(compiled), revision: compiled.project_revision })
  return compiled
})

export const prepare = Effect.fnUntraced(function* (store: Store, input: typeof Input.Prepare.Type) {
  const selection = yield* selectAfresh(store, input)
  const available = yield* negotiate()
  if (!available.has("workflow.prepare")) {
    const compiled = yield* context(store, input)
    const { project_revision } = compiled
    return { project_revision, context: compiled, management: null, management_recorded: false }
  }

  const view = yield* viewFlags(input.response_view)
  const record = Effect.fnUntraced(function* (assessed: typeof WorkAssessed.Type) {
    yield* store.save({ revision: assessed.project_revision })
    return available.has("work.management") ? yield* recordManagement(store, assessed, input.observation) : undefined
  })
  const args = ["work", "prepare", store.state.work, ...selection, ...view]
  const prepared = yield* Effect.catchIf(ask(WorkPrepared, { args }), hasGaps, (error) => {
    // What the host observed is no less true for a gap in the context.
    const { result } = explain(error).details
    const recording = input.observation && Schema.is(WorkAssessed)(result) ? Effect.asVoid(record(result)) : Effect.void
    return Effect.zipRight(recording, refuseGaps(store, error))
  })
  const recorded = yield* record(prepared)
  yield* store.save({ context: delivered(prepared.context) })
  return {
    ...prepared,
    project_revision: store.state.revision,
    management: recorded ?? prepared.management,
    management_recorded: recorded !== undefined
  }
})

export const acknowledge = Effect.fnUntraced(function* (store: Store, input: typeof Input.Acknowledge.Type) {
  yield* acting(store)
  if (store.state.context?.hash !== input.context_hash) {
    return yield* new SourceConflict({
      message: "That is not the hash of the context that was last prepared.",
      hint: "Prepare again, read the context, and acknowledge the context_hash that comes with it."
    })
  }
  yield* store.save({ context: { hash: input.context_hash, acknowledged: true } })
  return standingOf(store)
})
