import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ContextCompiler } from "../../../services/ContextCompiler.ts"
import { usualBudgets } from "../../../services/domain/context/packets.ts"
import { blockersOf } from "../../../services/domain/management/contract.ts"
import { assess, unansweredSignals } from "../../../services/domain/management/decision.ts"
import { guide } from "../../../services/domain/management/guidance.ts"
import { Journal } from "../../../services/Journal.ts"
import { incomplete } from "../context/index.ts"
import { selectContext } from "../context/selection.ts"
import { branch, budget, callerFields, optional, sourceSha, texts, workKey } from "../fields.ts"
import { holdingsOn } from "../holdings.ts"
import { findWork } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { queryResult, takeSnapshot } from "../snapshot.ts"
import { lines, next } from "../text.ts"
import { workRow } from "../work/rows.ts"
import { gatherFacts } from "./facts.ts"
import { explain, explained, explanationText, managementText } from "./report.ts"
import { inView, Prepared, View } from "./views.ts"

export const workPrepare = defineOperation({
  name: "work prepare",
  description: "Print a work item's context, readiness, waits and management needs together, without taking it",
  cli: { positionals: ["work"], flags: { goals: "goal" }, example: "awr work prepare CART-2 --response-view action" },
  input: Schema.Struct({
    work: workKey,
    ...callerFields,
    branch,
    goals: texts("Show this goal instead of the linked ones"),
    source_sha: sourceSha,
    budget,
    response_view: optional(View, "How much to return (full)"),
    explain
  }),
  output: Prepared,
  handler: Effect.fnUntraced(function* (input) {
    const snapshot = yield* takeSnapshot()
    const work = yield* findWork(input.work)
    const key = work.external_key
    const selection = yield* selectContext({ ...input, work: key })
    const { session, branch } = selection
    const context = yield* (yield* ContextCompiler).compile({
      ...selection,
      goals: input.goals,
      source_sha: input.source_sha,
      budget: input.budget ?? usualBudgets.compile
    })
    const waits = yield* (yield* Journal).list("wait", { work: key, branch: branch.id, open: true })
    const { ready, diagnostics, claim, ...item } = workRow(work, yield* holdingsOn(branch.id), waits)
    const facts = yield* gatherFacts(snapshot, work, branch.id, session)
    const management = assess(facts)

    const holding = claim !== null && claim.session_id === session?.id
    const closed = work.queue === "closed" ? [`is ${work.archived ? "archived" : work.status}`] : []
    const guidance = guide({
      work: key,
      namedSession: input.session,
      sessionInactive: session !== undefined && session.status !== "active",
      unsettledExecutions: facts.unsettledExecutions,
      managedExecution: facts.managedExecution,
      questions: waits.map(({ question }) => question),
      gaps: [...new Set(context.completeness.issues.map(({ reason }) => reason))],
      blockers: [...closed, ...blockersOf(work).map(({ detail }) => detail)],
      rival: holding ? undefined : claim?.holder,
      handoffCandidate: facts.handoffCandidate,
      management,
      unansweredSignals: unansweredSignals(facts),
      holding
    })
    return inView(
      input.response_view ?? "full",
      {
        ...queryResult(snapshot),
        ok: context.ok,
        stage: "prepared",
        work: item,
        ready,
        diagnostics,
        active_claims: claim ? [claim] : [],
        context,
        management,
        ...explained(input, management),
        continuity: { state: waits.length > 0 ? "waiting_user" : "available", waits }
      },
      guidance
    )
  }),
  render: ({ context, management, guidance, ...output }) =>
    lines(
      context.work_context?.rendered_context,
      `Management is ${management.decision.mode}, at revision ${output.project_revision}.`,
      managementText(management),
      output.active_claims.map(({ holder }) => `Held by ${holder}.`),
      explanationText(output.explanation),
      guidance && ["", `${guidance.when}. ${guidance.basis}`, `Recheck: ${guidance.recheck}.`],
      next(guidance?.next_action ?? output.next_action ?? "")
    ),
  failure: ({ context }) => incomplete(context.completeness.issues)
})
