import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { claimConflict } from "../../../services/domain/claims.ts"
import { CompiledContext, usualBudgets } from "../../../services/domain/context/packets.ts"
import { InvalidTransition } from "../../../services/domain/errors.ts"
import { Observation } from "../../../services/domain/executions.ts"
import { Texts } from "../../../services/domain/facts.ts"
import { shortKey, Work } from "../../../services/domain/projection.ts"
import { Claim, Session } from "../../../services/domain/records.ts"
import { isSelectable } from "../../../services/domain/standing.ts"
import { dependencyRefusal } from "../../../services/domain/transitions.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { findBranch } from "../branches.ts"
import { identify } from "../caller.ts"
import { editByHand, planChange } from "../change-work.ts"
import { asStep, commit, commitToLedger } from "../commit.ts"
import { deliverContext } from "../context/delivery.ts"
import { observationLines } from "../execution/view.ts"
import { budget, callerFields, flag, optional, text, upTo, writtenFields } from "../fields.ts"
import { holdingOf } from "../holdings.ts"
import { writableLedger } from "../ledger-write.ts"
import { findWork } from "../lookup.ts"
import { asIfOpen } from "../open-again.ts"
import { defineOperation } from "../operation.ts"
import { lines, next } from "../text.ts"
import { takeWork } from "./take.ts"

const Input = Schema.Struct({
  work: text("The work item (default: yours, else parked work, else the first that is free)"),
  take_over: flag("Take it from its holder, and carry on from their checkpoint"),
  redo: flag("Take up work that is completed, cancelled or blocked"),
  new: optional(upTo(4096), "File a new item with this title, and start it"),
  carry_over: flag("Give it the history of the held item whose line was reworded"),
  ...callerFields,
  budget
}).pipe(
  Schema.filter((input) => !(input.new && input.work) || "Name existing work or give --new, not both"),
  Schema.filter(
    (input) =>
      !(input.redo || input.carry_over) || input.work !== undefined || "--redo and --carry-over need the work's key"
  )
)
type Input = typeof Input.Type

const step = { name: "start", input: {} }

const fileNew = Effect.fnUntraced(function* (title: string, { agent }: Input) {
  const { createWork } = yield* Effect.promise(() => import("../plan/create.ts"))
  return (yield* createWork({ title, accept: true, agent })).created[0]?.external_key
})

/** Puts ended or stalled work back in progress, in the ledger if that says so too. */
const revive = (name: string, input: Input) =>
  commitToLedger(step, ({ project }) =>
    Effect.gen(function* () {
      const work = yield* findWork(name)
      const stalled = work.status === "blocked" || work.blocker !== null
      if (work.archived || work.withheld || !(stalled || work.queue === "closed" || work.pending === "unmerged"))
        return { result: {} }
      const who = yield* identify(input)
      const holding = yield* holdingOf(work.external_key, (yield* findBranch()).id)
      if (holding && holding.session.id !== who.session?.id && !input.take_over) return yield* claimConflict(holding)
      yield* dependencyRefusal(yield* asIfOpen(work)) ?? Effect.void
      const { write, unwritten } = yield* planChange(project, {
        action: stalled ? "unblock" : "reopen",
        work,
        session: undefined,
        actor: who.agent_id,
        reason: `${who.agent_id} took the work up again`,
        changes: { status: "in_progress", blocker: null },
        orJournalAlone: true
      })
      if (!unwritten || work.pending !== null) return { write, result: {} }
      return yield* new InvalidTransition({
        message: `The ledger says that ${shortKey(work.external_key)} is ${work.status}. ${unwritten}`,
        hint: `Edit ${editByHand(work, "planned")}, then start it again.`
      })
    })
  )

/** The claim already stands, so a ledger that cannot be marked is worth a note, not a refusal. */
const markInProgress = Effect.fnUntraced(
  function* (work: Work, session: Session) {
    const project = yield* (yield* SourceIndex).project
    if (!writableLedger(project, work) || !(isSelectable(work.status) || work.status === "claimed")) return []
    const change = {
      action: "progress",
      work,
      session,
      actor: session.agent_id,
      reason: `${session.agent_id} started the work`
    } as const
    yield* commitToLedger(step, () =>
      Effect.map(planChange(project, { ...change, changes: { status: "in_progress" } }), ({ write }) => ({
        write,
        result: {}
      }))
    )
    return []
  },
  Effect.catchIf(
    (error) => error._tag !== "Storage" && error._tag !== "MutationIncomplete",
    (error) => Effect.succeed([`The ledger was not marked in progress. ${error.message} ${error.hint}`])
  )
)

const begin = Effect.fnUntraced(function* (input: Input) {
  const name = input.new ? yield* asStep("filing", fileNew(input.new, input)) : input.work
  if (name && input.redo) yield* asStep("revival", revive(name, input))
  const taken = yield* commit(step, () => takeWork({ ...input, work: name }))
  const notes = [...taken.notes, ...(yield* asStep("marking", markInProgress(taken.work, taken.session)))]
  return { ...taken, notes, work: yield* findWork(taken.work.external_key) }
})

const start = defineOperation({
  name: "start",
  description: "Take work, or come back to yours, and print all you need for it",
  cli: { positionals: ["work"], example: "awr start CART-2" },
  input: Input,
  output: Schema.Struct({
    ...writtenFields,
    resumed: Schema.Boolean,
    session: Session,
    claim: Claim,
    work: Work,
    context: CompiledContext,
    observations: Schema.Array(Observation),
    notes: Texts
  }),
  handler: Effect.fnUntraced(function* (input) {
    const begun = yield* (yield* SourceIndex).exclusively(begin(input))
    const delivered = yield* deliverContext(begun.work, begun.session, {
      budget: input.budget ?? usualBudgets.compile,
      overflow: true
    })
    const { token_estimate, token_budget = 0 } = delivered.context.work_context ?? {}
    const size = `The mandatory text takes ${token_estimate} tokens, over the budget of ${token_budget}. All of it is here.`
    const notes = [...begun.notes, ...((token_estimate ?? 0) > token_budget ? [size] : [])]
    return { ...begun, ...delivered, notes, project_revision: yield* (yield* Journal).revision }
  }),
  render: ({ work, resumed, notes, context, observations }) =>
    lines(
      `${resumed ? "Continuing" : "Started"} ${shortKey(work.external_key)}.`,
      notes,
      "",
      context.work_context?.rendered_context.trimEnd(),
      observationLines(observations),
      next('do the work, with awr save --did "…" --next "…" after each step; then awr verify -- COMMAND')
    )
})

export const operations = [start]
