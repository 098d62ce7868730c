// A write is saved as pending before it is sent, so that `reconcile` can look it up if the response is lost.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type AwrError, explain, InvalidTransition } from "../../services/domain/errors.ts"
import { hashOf } from "../../services/domain/hash.ts"
import type { Workspace } from "../../services/Workspace.ts"
import { callProgram, hasCode, outcomeUnknown, type Program, withHint } from "./program.ts"
import { Changes, SessionStarted, type WriteReceipt } from "./replies.ts"
import { type OperationInputs, type OperationRequest, request, spellRequest } from "./requests.ts"
import type { SavedWrite, Store, WorkflowState } from "./state.ts"

export const operationOfStep = {
  begin: "session start",
  manage: "work manage",
  checkpoint: "session checkpoint",
  progress: "work progress",
  evidence: "evidence add",
  complete: "work complete",
  end: "session end"
} as const

type Step = SavedWrite["step"]
type Write = OperationRequest & { readonly step: Step }

export const writeRequest = <S extends Step>(step: S, input: OperationInputs[(typeof operationOfStep)[S]]): Write => ({
  step,
  operation: operationOfStep[step],
  input
})

export const requireNoPendingWrite = ({ state: { pending } }: Store) =>
  pending
    ? Effect.fail(outcomeUnknown(`The outcome of the ${pending.step} step is still unknown.`, { step: pending.step }))
    : Effect.void

/** The session's ID, provided that the workflow is active and has no write pending. */
export const activeSession = Effect.fnUntraced(function* (store: Store) {
  yield* requireNoPendingWrite(store)
  const { phase, session_id } = store.state
  if (phase === "active" && session_id !== null) return session_id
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

/** These can strike after a write has taken effect. Any other failure is a refusal, which changed nothing. */
const mayHaveApplied = (error: AwrError) =>
  hasCode("ResponseLost", "Internal", "Storage", "Io")(error) || explain(error).details["write_outcome"] === "unknown"

/** `undo` takes back what was saved for a step that the program refused. */
export const handleWriteFailure = (store: Store, step: string, undo: Partial<WorkflowState> = {}) =>
  Effect.fnUntraced(function* (error: AwrError) {
    if (mayHaveApplied(error)) {
      const message = `The ${step} step may or may not have taken effect. ${error.message}`
      return yield* outcomeUnknown(message, { step, cause: explain(error) })
    }
    yield* store.save({ ...undo, pending: null })
    if (!hasCode("RevisionConflict")(error)) return yield* error
    const hint = "See what changed: awr event history. To go on from there: reconcile(), or awr workflow reconcile"
    return yield* withHint(error, hint)
  })

export const hashOfWrite = (write: OperationRequest): string => {
  const { args, input } = spellRequest(write)
  return hashOf([args, input])
}

/** The key stays the same until a write takes effect, so even a late first attempt cannot be doubled. */
export const withRequestKey = ({ id, writes }: WorkflowState, write: Write, expected_revision: number): Write => ({
  ...write,
  guard: { request_key: `workflow/${id}/${writes}/${hashOfWrite(write).slice(0, 12)}`, expected_revision }
})

const stateChanges = (state: WorkflowState, write: Write, receipt: WriteReceipt): Partial<WorkflowState> => {
  switch (write.step) {
    case "begin":
      return Schema.is(SessionStarted)(receipt) ? { phase: "active", session_id: receipt.session.id } : {}
    case "manage":
      return {}
    case "checkpoint":
      return { checkpoint: hashOfWrite(write) }
    case "progress":
      return { checkpoint: null }
    case "evidence":
      return { evidence: [...state.evidence, hashOfWrite(write)] }
    case "complete":
      return { phase: "completed", completion: receipt }
    case "end":
      return { phase: "finished" }
  }
}

export const saveAppliedWrite = (store: Store, write: Write, receipt: WriteReceipt) =>
  store.save({
    ...stateChanges(store.state, write, receipt),
    pending: null,
    writes: store.state.writes + 1,
    revision: receipt.project_revision
  })

const mostRetries = 20
const mostEntities = 1000

/** The present revision, if all that has happened since `after_revision` is about other tasks. */
const revisionAfterUnrelated = Effect.fnUntraced(function* (work: string, after_revision: number) {
  const since = yield* callProgram(
    Changes,
    request("context delta", { work, after_revision, entity_limit: mostEntities })
  )
  const others = since.changed_entities.filter((name) => name.startsWith("work:") && name !== `work:${work}`)
  return since.event_total === 0 && others.length === since.entity_total ? since.project_revision : undefined
})

export const sendWrite = Effect.fnUntraced(function* <A extends WriteReceipt, I>(
  store: Store,
  reply: Schema.Schema<A, I>,
  write: Write,
  stated?: number
) {
  const { work, retry_unrelated } = store.state
  const sendAt = (revision: number, retries: number): Effect.Effect<A, AwrError, Program | Workspace> =>
    Effect.catchIf(
      callProgram(reply, withRequestKey(store.state, write, revision)),
      (error) => retries > 0 && hasCode("RevisionConflict")(error),
      (conflict) =>
        revisionAfterUnrelated(work, revision).pipe(
          Effect.orElseSucceed(() => undefined),
          Effect.flatMap((now) => (now === undefined ? Effect.fail(conflict) : sendAt(now, retries - 1)))
        )
    )
  yield* store.save({ pending: { step: write.step, ...spellRequest(write) } })
  const receipt = yield* Effect.catchAll(
    sendAt(stated ?? store.state.revision, retry_unrelated && stated === undefined ? mostRetries : 0),
    handleWriteFailure(store, write.step)
  )
  yield* saveAppliedWrite(store, write, receipt)
  return receipt
})
