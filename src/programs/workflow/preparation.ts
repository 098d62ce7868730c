// From a work item to an acknowledged context.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { randomBytes } from "node:crypto"
import { type AwrError, explain, MutationConflict, SourceConflict } from "../../services/domain/errors.ts"
import { shellWord } from "../../services/domain/text/wording.ts"
import type * as Input from "./inputs.ts"
import { callProgram, hasCode, requireCapabilities, supportedView, withHint } from "./program.ts"
import { ContextReply, Gaps, SessionStarted, WorkAssessed, WorkManaged, WorkPrepared, WorkShown } from "./replies.ts"
import { nonEmpty, type OperationRequest, request } from "./requests.ts"
import { createStore, findStore, removeStore, standingOf, type Store } from "./state.ts"
import { activeSession, sendWrite, requireNoPendingWrite, writeRequest } from "./writes.ts"

const nameFor = (work: string) => work.slice(-100).replace(/^\W|[^\w.-]/g, "_")

export const beginWorkflow = Effect.fnUntraced(function* (input: typeof Input.Begin.Type) {
  const available = yield* requireCapabilities("work.read", "context.compile", "session.checkpoint")
  const shown = yield* callProgram(WorkShown, request("work show", { work: input.work }))
  const work = shown.work.external_key
  const name = input.workflow ?? nameFor(work)

  const earlier = yield* findStore(name)
  if (earlier && earlier.state.phase !== "opening") {
    return yield* new MutationConflict({
      message: `The workflow ${name} exists, and is ${earlier.state.phase}.`,
      hint: "Open that one, or give the new one another name with --workflow."
    })
  }
  if (earlier) yield* Effect.zipRight(requireNoPendingWrite(earlier), removeStore(earlier))

  const isChecklist = available.has("workflow.checklist") && !/\.ya?ml$/i.test(shown.work.source_ref?.path ?? ".yaml")
  const store = yield* createStore(name, {
    ...{ retry_unrelated: input.retry_unrelated, checklist: isChecklist || undefined },
    ...{ version: 1, id: randomBytes(6).toString("hex"), work, session_id: null, phase: "opening" },
    ...{ revision: shown.project_revision, writes: 0, context: null, pending: null },
    ...{ checkpoint: null, evidence: [], runs: [], reports: [], completion: null }
  })
  const { agent, provider = "unspecified", model = "unspecified" } = input
  const start = writeRequest("begin", { work, claim: true, agent, provider, model })
  yield* Effect.tapError(sendWrite(store, SessionStarted, start), () =>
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
  const { contract_fingerprint } = management
  const input = { session: yield* activeSession(store), work: store.state.work, contract_fingerprint, observation }
  return yield* sendWrite(store, WorkManaged, writeRequest("manage", input))
})

const unacknowledged = ({ work_context }: typeof ContextReply.Type) => ({
  hash: work_context.context_hash,
  acknowledged: false
})

const hasGaps = hasCode("ContextIncomplete")

const refuseGaps = ({ state }: Store, error: AwrError) => {
  const text = `Its text is in details.result, or see: awr work prepare ${shellWord(state.work)}`
  return Effect.fail(
    withHint(error, `${text}\nIt cannot be acknowledged until the gaps are closed: awr intake inspect`)
  )
}

const usualInChecklists = ["missing_next_action", "missing_acceptance", "goal_missing"]

/** Asks for a context, and takes one whose only gaps are what a checklist has no place for. */
const callForContext = <A, I>({ state }: Store, reply: Schema.Schema<A, I>, query: OperationRequest) =>
  Effect.catchIf(callProgram(reply, query), hasGaps, (error) => {
    const { details } = explain(error)
    const isUsual =
      state.checklist &&
      Schema.is(Gaps)(details) &&
      details.issues.every(({ code }) => usualInChecklists.includes(code))
    return isUsual ? Effect.mapError(Schema.decodeUnknown(reply)(details["result"]), () => error) : Effect.fail(error)
  })

/** Forgets the earlier context, whatever comes of the next call, and gives that call's input. */
const resetContext = Effect.fnUntraced(function* (store: Store, { goals }: typeof Input.Compile.Type) {
  const session = yield* activeSession(store)
  yield* store.save({ context: null })
  return { work: store.state.work, session, goals: nonEmpty(goals) }
})

export const fetchContext = Effect.fnUntraced(function* (store: Store, input: typeof Input.Compile.Type) {
  const query = request("context compile", yield* resetContext(store, input))
  const compiled = yield* Effect.catchIf(callForContext(store, ContextReply, query), hasGaps, (error) =>
    refuseGaps(store, error)
  )
  yield* store.save({ context: unacknowledged(compiled), revision: compiled.project_revision })
  return compiled
})

export const prepareContext = Effect.fnUntraced(function* (store: Store, input: typeof Input.Prepare.Type) {
  const selection = yield* resetContext(store, input)
  const available = yield* requireCapabilities()
  if (!available.has("workflow.prepare")) {
    const compiled = yield* fetchContext(store, input)
    const { project_revision } = compiled
    return { project_revision, context: compiled, management: null, management_recorded: false }
  }

  const record = Effect.fnUntraced(function* (assessed: typeof WorkAssessed.Type) {
    yield* store.save({ revision: assessed.project_revision })
    return available.has("work.management") ? yield* recordManagement(store, assessed, input.observation) : undefined
  })
  const query = request("work prepare", { ...selection, response_view: yield* supportedView(input.response_view) })
  const prepared = yield* Effect.catchIf(callForContext(store, WorkPrepared, query), hasGaps, (error) => {
    // What the host observed is no less true for a gap in the context.
    const { result } = explain(error).details
    const recording = input.observation && Schema.is(WorkAssessed)(result) ? Effect.asVoid(record(result)) : Effect.void
    return Effect.zipRight(recording, refuseGaps(store, error))
  })
  const recorded = yield* record(prepared)
  yield* store.save({ context: unacknowledged(prepared.context) })
  return {
    ...prepared,
    project_revision: store.state.revision,
    management: recorded ?? prepared.management,
    management_recorded: recorded !== undefined
  }
})

export const acknowledgeContext = Effect.fnUntraced(function* (store: Store, input: typeof Input.Acknowledge.Type) {
  yield* activeSession(store)
  if (store.state.context?.hash !== input.context_hash) {
    return yield* new SourceConflict({
      message: "That is not the hash of the context that was last prepared.",
      hint: "Prepare again, read the context, and acknowledge the context_hash that comes with it."
    })
  }
  yield* store.save({ context: { hash: input.context_hash, acknowledged: true } })
  return standingOf(store)
})
