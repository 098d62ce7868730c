import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ContextCompiler } from "../../../services/ContextCompiler.ts"
import { claimConflict } from "../../../services/domain/claims.ts"
import { mainBranch } from "../../../services/domain/context/dossier.ts"
import { CompiledContext, usualBudgets } from "../../../services/domain/context/packets.ts"
import { bySession } from "../../../services/domain/events.ts"
import { Texts } from "../../../services/domain/facts.ts"
import { shortKey, Work } from "../../../services/domain/projection.ts"
import { Claim, put, Session } from "../../../services/domain/records.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { findSession, identify } from "../caller.ts"
import { budget, callerFields, text } from "../fields.ts"
import { holdingsOn } from "../holdings.ts"
import { carryOut, propose, writableLedger } from "../ledger-write.ts"
import { findWork } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { claimWork, endSession, openSession } from "../sessions.ts"
import { type Snapshot, takeSnapshot, takeSoundSnapshot } from "../snapshot.ts"
import { lines } from "../text.ts"
import { firstFree, nothingFree, refusalToStart } from "./choice.ts"

const Input = Schema.Struct({
  work: text("The work item (default: yours, else the first that is free)"),
  ...callerFields,
  budget
})

const take = Effect.fnUntraced(function* (input: typeof Input.Type, { overview }: Snapshot) {
  const index = yield* SourceIndex
  const who = yield* identify(input)
  const current = who.session?.status === "active" ? who.session : undefined
  const holdings = yield* holdingsOn(mainBranch.id)
  const [own] = current?.work ? yield* index.work({ keys: [current.work] }) : []
  const continuing = own?.queue === "closed" ? undefined : own
  const work = input.work ? yield* findWork(input.work) : (continuing ?? (yield* firstFree([...holdings.keys()])))
  if (!work) return yield* nothingFree(overview.total - (overview.queues["closed"] ?? 0))

  const key = work.external_key
  if (current && key === continuing?.external_key) {
    return { work, session: current, claim: yield* claimWork(current, key), resumed: true }
  }
  const holding = holdings.get(key)
  yield* refusalToStart(work) ?? (holding ? claimConflict(holding) : Effect.void)
  if (current) yield* endSession(current, "ended", `went on to ${shortKey(key)}`)
  const session = yield* openSession({ ...who, branch_id: mainBranch.id }, work)
  return { work, session, claim: yield* claimWork(session, key), resumed: false }
})

/** The claim already stands, so a ledger that cannot be marked is worth a note, not a refusal. */
const markInProgress = Effect.fnUntraced(
  function* (work: Work, session: Session, { project }: Snapshot) {
    const ledger = writableLedger(project, work)
    if (!ledger || !["planned", "ready", "claimed"].includes(work.status)) return []
    const edit = { _tag: "Update", key: work.external_key, changes: { status: "in_progress" } } as const
    const patch = yield* (yield* SourceIndex).patch(ledger, edit)
    const proposal = yield* propose(patch, {
      action: "progress",
      work: work.external_key,
      session_id: session.id,
      actor: session.agent_id,
      reason: "Started",
      edit,
      sequel: [
        { ...bySession(session), event_type: "work.progressed", summary: `${session.agent_id} started the work` }
      ]
    })
    yield* carryOut(proposal, patch)
    yield* takeSnapshot()
    return []
  },
  Effect.catchIf(
    (error) => error._tag !== "Storage",
    (error) => Effect.succeed([`The ledger was not marked in progress. ${error.message} ${error.hint}`])
  )
)

const deliver = Effect.fnUntraced(function* (work: Work, session: Session, budget: number) {
  const journal = yield* Journal
  const context = yield* (yield* ContextCompiler).compile({
    work,
    session,
    agent: session.agent_id,
    branch: mainBranch,
    selection_basis: "session",
    budget,
    overflow: true
  })
  const { context_hash = "", terms_hash: terms = "" } = context.work_context ?? {}
  if (session.delivered?.context_hash === context_hash) return { context, session }
  return yield* journal.transact(
    Effect.gen(function* () {
      const told = { ...(yield* findSession(session.id)), delivered: { context_hash, terms } }
      yield* journal.record({
        ...bySession(told),
        event_type: "context.delivered",
        summary: `${told.agent_id} was given the context`,
        importance: "low",
        puts: [put("session", told)]
      })
      return { context, session: told }
    })
  )
})

const start = defineOperation({
  name: "start",
  description: "Take work, or come back to yours, and print all you need for it",
  cli: { positionals: ["work"], example: "awr start CART-2" },
  input: Input,
  output: Schema.Struct({
    ok: Schema.Boolean,
    project_revision: Schema.Number,
    resumed: Schema.Boolean,
    session: Session,
    claim: Claim,
    work: Work,
    context: CompiledContext,
    notes: Texts
  }),
  handler: Effect.fnUntraced(function* (input) {
    const index = yield* SourceIndex
    const journal = yield* Journal
    const taken = yield* index.exclusively(
      Effect.gen(function* () {
        const snapshot = yield* takeSoundSnapshot
        const taken = yield* journal.transact(take(input, snapshot))
        const notes = yield* markInProgress(taken.work, taken.session, snapshot)
        return { ...taken, notes, work: yield* findWork(taken.work.external_key) }
      })
    )
    const delivered = yield* deliver(taken.work, taken.session, input.budget ?? usualBudgets.compile)
    const { token_estimate, token_budget = 0 } = delivered.context.work_context ?? {}
    const size = `The mandatory text takes ${token_estimate} tokens, over the budget of ${token_budget}. All of it is here.`
    const notes = [...taken.notes, ...((token_estimate ?? 0) > token_budget ? [size] : [])]
    return { ok: true, project_revision: yield* journal.revision, ...taken, ...delivered, notes }
  }),
  render: ({ work, resumed, notes, context }) =>
    lines(
      `${resumed ? "Continuing" : "Started"} ${shortKey(work.external_key)}.`,
      notes,
      "",
      context.work_context?.rendered_context,
      'Next: do the work; after each step, awr save --did "…" --next "…"'
    )
})

export const operations = [start]
