import * as Effect from "effect/Effect"
import { CallerIdentity } from "../../../../services/Call.ts"
import { RuleViolation } from "../../../../services/domain/errors.ts"
import { Journal } from "../../../../services/Journal.ts"
import { SourceIndex } from "../../../../services/SourceIndex.ts"
import { usualBudgets } from "../../../../services/domain/context/packets.ts"
import { claimConflict } from "../../../../services/domain/journal/claims.ts"
import type { Session } from "../../../../services/domain/journal/records.ts"
import { dependencyRefusal } from "../../../../services/domain/planning/transitions.ts"
import { isSelectable } from "../../../../services/domain/readiness/standing.ts"
import { shortKey, type Work } from "../../../../services/domain/sources/projection.ts"
import { deliverContext } from "../../context/delivery.ts"
import { sinceSave } from "../../context/since-save.ts"
import { planChange, withOpenObstacles } from "../../ledger/change-status.ts"
import { folderOfCheckout } from "../../project/checkouts.ts"
import { findWork } from "../../project/lookup.ts"
import { takeSnapshot } from "../../project/snapshot.ts"
import { asStep, commit, commitToLedger } from "../../writes/commit.ts"
import { writableLedger } from "../../writes/proposals.ts"
import { findBranch } from "../branches.ts"
import { identify } from "../caller.ts"
import { holdingOf } from "../holdings.ts"
import { takeWork, type Taking } from "./take.ts"

interface StartRequest extends Taking {
  readonly new?: string
  readonly redo?: boolean
  readonly budget?: number
}
const step = { name: "start", input: {} }

const fileNew = Effect.fnUntraced(function* (title: string, { agent }: StartRequest) {
  const { createWork } = yield* Effect.promise(() => import("../../ledger/create.ts"))
  return (yield* createWork({ title, accept: true, agent })).created[0]?.external_key
})

/** Puts ended or stalled work back in progress, in the ledger if that says so too. */
const reopenIfEnded = (name: string, input: StartRequest) =>
  commitToLedger(step, ({ project }) =>
    Effect.gen(function* () {
      const work = yield* findWork(name)
      const stalled = work.status === "blocked" || work.blocker !== null
      if (work.archived || work.withheld || !(stalled || work.queue === "closed" || work.pending === "unmerged"))
        return { result: {} }
      const who = yield* identify(input)
      const holding = yield* holdingOf(work.external_key, (yield* findBranch()).id)
      if (holding && holding.session.id !== who.session?.id && !input.take_over) return yield* claimConflict(holding)
      yield* dependencyRefusal(yield* withOpenObstacles(work)) ?? Effect.void
      const { write } = yield* planChange(project, {
        action: stalled ? "unblock" : "reopen",
        work,
        session: undefined,
        actor: who.agent_id,
        reason: `${who.agent_id} took the work up again`,
        changes: { status: "in_progress", blocker: null },
        whenReadOnly: "record"
      })
      return { write, result: {} }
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
      Effect.map(
        planChange(project, { ...change, changes: { status: "in_progress" }, whenReadOnly: "skip" }),
        ({ write }) => ({ write, result: {} })
      )
    )
    return []
  },
  Effect.catchIf(
    (error) => error._tag !== "Storage" && error._tag !== "MutationIncomplete",
    (error) => Effect.succeed([`The ledger was not marked in progress. ${error.message} ${error.hint}`])
  )
)

/** A caller that was started for one task means that one, and may take no other. */
const workMeant = Effect.fnUntraced(function* (input: StartRequest) {
  const { work: given } = yield* CallerIdentity
  if (given === undefined) return input.work
  if (input.work !== undefined) yield* takeSnapshot()
  if (!input.new && (input.work === undefined || (yield* findWork(input.work)).id === (yield* findWork(given)).id))
    return given
  return yield* new RuleViolation({
    message: `You were started for ${shortKey(given)} alone, as AWR_WORK says.`,
    hint: "Go on with it: awr start. To file other work for later: awr add TITLE",
    details: { rule: "other_work" }
  })
})

const begin = Effect.fnUntraced(function* (input: StartRequest) {
  const meant = yield* workMeant(input)
  const name = input.new ? yield* asStep("filing", fileNew(input.new, input)) : meant
  if (name && input.redo) yield* asStep("revival", reopenIfEnded(name, input))
  const taken = yield* commit(step, () => takeWork({ ...input, work: name }))
  const notes = [...taken.notes, ...(yield* asStep("marking", markInProgress(taken.work, taken.session)))]
  return { ...taken, notes, work: yield* findWork(taken.work.external_key) }
})

export const startWork = Effect.fnUntraced(function* (input: StartRequest) {
  const begun = yield* (yield* SourceIndex).exclusively(begin(input))
  const delivered = yield* deliverContext(begun.work, begun.session, {
    budget: input.budget ?? usualBudgets.compile,
    overflow: true
  })
  const { token_estimate, token_budget = 0 } = delivered.context.work_context ?? {}
  const size = `The mandatory text takes ${token_estimate} tokens, over the budget of ${token_budget}. All of it is here.`
  const notes = [...begun.notes, ...((token_estimate ?? 0) > token_budget ? [size] : [])]
  const checks = (yield* (yield* SourceIndex).project).verify?.commands ?? []
  const { session, resumed } = begun
  const [earlier] =
    session.predecessor_id && !session.delivered
      ? yield* (yield* Journal).list("session", { ids: [session.predecessor_id] })
      : []
  // Work that is taken over from another checkout has its changes there.
  const origin =
    earlier && earlier.checkout !== session.checkout && (yield* folderOfCheckout(earlier.checkout))
      ? earlier.checkout
      : undefined
  const since_save = resumed || delivered.context.checkpoint_id ? yield* sinceSave(session, origin) : null
  return { ...begun, ...delivered, notes, checks, since_save, project_revision: yield* (yield* Journal).revision }
})
