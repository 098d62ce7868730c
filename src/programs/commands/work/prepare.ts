import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { ContextCompiler } from "../../../services/ContextCompiler.ts"
import { Journal } from "../../../services/Journal.ts"
import { CompiledContext, usualBudgets, WorkContext } from "../../../services/domain/context/packets.ts"
import {
  branch,
  budget,
  callerFields,
  optional,
  sourceShaField,
  texts,
  workKey
} from "../../../services/domain/fields.ts"
import { Wait } from "../../../services/domain/journal/records.ts"
import { blockersOf } from "../../../services/domain/management/contract.ts"
import { assess, Management, unansweredSignals } from "../../../services/domain/management/decision.ts"
import { Guidance, guide } from "../../../services/domain/management/guidance.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { Obstacle } from "../../../services/domain/sources/projection.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { gapFailure, selectContext } from "../../core/context/selection.ts"
import { findWork } from "../../core/project/lookup.ts"
import { gatherFacts } from "../../core/project/management.ts"
import { workRow, WorkRow } from "../../core/project/queues.ts"
import { queryFields, queryResult, takeSnapshot } from "../../core/project/snapshot.ts"
import { ClaimView, holdingsOn } from "../../core/sessions/holdings.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { explained, explainFlag, explanationField, explanationText, managementText } from "./management.ts"

export const PrepareView = Schema.Literal("full", "summary", "action")
type PrepareView = typeof PrepareView.Type

const Item = WorkRow.omit("ready", "diagnostics", "claim")
const { selected_chunks, selected_entities } = WorkContext.fields

/** The optional fields are those that some view leaves out or adds. */
export const PreparedWork = Schema.Struct({
  ...queryFields,
  snapshot: Schema.optional(queryFields.snapshot),
  stage: Schema.Literal("prepared"),
  work: Schema.Struct({ ...Item.fields, source_ref: Schema.optional(Item.fields.source_ref) }),
  ready: Schema.Boolean,
  diagnostics: Schema.Array(Obstacle),
  active_claims: Schema.Array(ClaimView),
  context: Schema.Struct({
    ...CompiledContext.fields,
    omitted_refs: Schema.optional(Texts),
    work_context: Schema.NullOr(
      Schema.Struct({
        ...WorkContext.fields,
        selected_chunks: Schema.optional(selected_chunks),
        selected_entities: Schema.optional(selected_entities)
      })
    )
  }),
  management: Management,
  ...explanationField,
  continuity: Schema.Struct({ state: Schema.Literal("available", "waiting_user"), waits: Schema.Array(Wait) }),
  next_action: Schema.optional(Schema.String),
  guidance: Schema.optional(Guidance),
  response_view: Schema.Struct({ view: PrepareView, requested: PrepareView, omitted_fields: Texts })
})
export type PreparedWork = typeof PreparedWork.Type

const indexes = ["selected_chunks", "selected_entities"] as const
const indexPaths = indexes.map((name) => `context.work_context.${name}`)

export const inView = (
  requested: PrepareView,
  full: Omit<PreparedWork, "next_action" | "guidance" | "response_view">,
  guidance: Guidance
): PreparedWork => {
  const { next_action } = guidance
  const { work_context, completeness } = full.context
  // Whoever has to repair a context needs all of it.
  if (requested === "full" || !completeness.complete || !work_context) {
    const response_view = { view: "full", requested, omitted_fields: [] } as const
    return { ...full, next_action, ...(requested === "action" && { guidance }), response_view }
  }
  const context = { ...full.context, work_context: Struct.omit(work_context, ...indexes) }
  const omitting = (...paths: ReadonlyArray<string>) => ({
    view: requested,
    requested,
    omitted_fields: [...indexPaths, ...paths]
  })
  if (requested === "summary") return { ...full, context, next_action, response_view: omitting() }
  // The context's identity, source versions and omitted chunks already say what these three do.
  return {
    ...Struct.omit(full, "snapshot"),
    work: Struct.omit(full.work, "source_ref"),
    context: Struct.omit(context, "omitted_refs"),
    guidance,
    response_view: omitting("snapshot", "work.source_ref", "context.omitted_refs", "next_action")
  }
}

export const workPrepare = defineOperation({
  name: "work prepare",
  description: "Print a work item's context, readiness, waits and management needs together, without taking it",
  cli: { positionals: ["work"], flags: { goals: "goal" }, example: "awr work prepare CART-2 --response-view action" },
  input: Schema.Struct({
    work: workKey,
    ...callerFields,
    branch,
    goals: texts("Show this goal instead of the linked ones"),
    source_sha: sourceShaField,
    budget,
    response_view: optional(PrepareView, "How much to return (full)"),
    explain: explainFlag
  }),
  output: PreparedWork,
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
  failure: ({ context }) => gapFailure(context.completeness.issues)
})
