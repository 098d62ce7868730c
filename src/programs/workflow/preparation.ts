// From a work item to an acknowledged context.
import * as Effect from "effect/Effect"
import * as Clock from "effect/Clock"
import { randomBytes } from "node:crypto"
import { MutationConflict, SourceConflict } from "../../services/domain/errors.ts"
import type * as Input from "./inputs.ts"
import { ask, flags, negotiate, viewFlags } from "./program.ts"
import { Context, SessionStarted, WorkManaged, WorkPrepared, WorkShown } from "./replies.ts"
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
  { management }: typeof WorkPrepared.Type,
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

export const prepare = Effect.fnUntraced(function* (store: Store, input: typeof Input.Prepare.Type) {
  const { work } = store.state
  const selection = [...(yield* acting(store)), ...flags({ goal: input.goals })]
  const available = yield* negotiate()
  // Whatever comes of this call, the earlier context no longer counts as read.
  yield* store.save({ context: null })
  const delivered = ({ work_context }: typeof Context.Type) => ({
    hash: work_context.context_hash,
    acknowledged: false
  })

  if (!available.has("workflow.prepare")) {
    const context = yield* ask(Context, { args: ["context", "compile", ...flags({ work }), ...selection] })
    yield* store.save({ context: delivered(context), revision: context.project_revision })
    return { project_revision: context.project_revision, context, management: null, management_recorded: false }
  }

  const view = yield* viewFlags(input.response_view)
  const prepared = yield* ask(WorkPrepared, { args: ["work", "prepare", work, ...selection, ...view] })
  yield* store.save({ revision: prepared.project_revision })
  const recorded = available.has("work.management")
    ? yield* recordManagement(store, prepared, input.observation)
    : undefined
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
