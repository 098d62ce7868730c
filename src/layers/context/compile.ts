import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { SourceIndex } from "../../services/SourceIndex.ts"
import { tokenizerName } from "../../services/Tokenizer.ts"
import { rulesInForce, termsHash } from "../../services/domain/context/applicability.ts"
import { layOutBootstrap } from "../../services/domain/context/bootstrap-layout.ts"
import { sourceVersions } from "../../services/domain/context/common-sections.ts"
import type { ContextRequest, WorkDossier } from "../../services/domain/context/dossier.ts"
import { bootstrapGaps, workGaps } from "../../services/domain/context/gaps.ts"
import type { Bootstrap, CompiledContext, Gap } from "../../services/domain/context/packets.ts"
import { layOutWork } from "../../services/domain/context/work-layout.ts"
import { hashOf } from "../../services/domain/hash.ts"
import type { Work } from "../../services/domain/sources/projection.ts"
import { fitChunks } from "./fit.ts"
import { gather, gatherWork } from "./gather.ts"

const policy = "awr.context.v1"

export const bootstrap = Effect.fnUntraced(function* (request: ContextRequest) {
  const dossier = yield* gather(request)
  const gaps = bootstrapGaps(dossier)
  const { text, tokens } = yield* fitChunks(layOutBootstrap(dossier, gaps), {}, request)
  const { work, session, budget } = request
  return {
    level: "L0",
    project_revision: dossier.revision,
    context: {
      work: work
        ? {
            id: work.id,
            external_key: work.external_key,
            title: work.title,
            status: work.status,
            milestone: work.milestone,
            next_action: work.next_action,
            blocker: work.blocker
          }
        : null,
      session: session ?? null,
      checkpoint: dossier.checkpoint ?? null,
      executions: dossier.executions.map(Struct.pick("id", "key", "purpose", "status", "exit_code", "signal")),
      critical_rules: rulesInForce(dossier)
        .filter(({ binding }) => binding)
        .map(({ rule: { external_key, title, text, scope } }) => ({ external_key, title, text, scope })),
      source_revisions: sourceVersions(dossier),
      gaps,
      complete: gaps.length === 0
    },
    rendered_context: text,
    context_hash: hashOf({ policy, tokenizer: tokenizerName, budget, text }),
    token_estimate: tokens,
    token_budget: budget,
    tokenizer: tokenizerName
  } satisfies Bootstrap
})

const workContext = Effect.fnUntraced(function* (dossier: WorkDossier, gaps: ReadonlyArray<Gap>) {
  const { request, work, project } = dossier
  const { chunks, unlisted } = layOutWork(dossier, gaps)
  const fitted = yield* fitChunks(chunks, unlisted, request)
  const { goals, paths, tags, intent, source_sha } = request
  const content = {
    identity: {
      project_id: project.id,
      work_item_id: work.id,
      work_item_key: work.external_key,
      branch_id: request.branch.id
    },
    rendered_context: fitted.text,
    token_budget: request.budget,
    tokenizer: tokenizerName,
    policy,
    selected_chunks: fitted.selected.map(({ section, key, optional }) => ({ section, key, required: !optional })),
    selected_entities: fitted.selected.flatMap(({ entity }) => entity ?? []),
    omitted_chunks: fitted.omitted.map(({ section, key }) => ({
      section,
      key,
      reason: "insufficient_budget_for_whole_chunk"
    }))
  }
  return {
    ...content,
    context_hash: hashOf({ ...content, request: { goals, paths, tags, intent, source_sha } }),
    terms_hash: termsHash(work, { ...dossier, request: { work, agent: request.agent } }),
    token_estimate: fitted.tokens,
    required_tokens: fitted.requiredTokens
  }
})

export const compile = Effect.fnUntraced(function* (request: ContextRequest) {
  const general = yield* gather(request)
  const dossier = request.work && (yield* gatherWork(request.work, general))
  const gaps = dossier ? workGaps(dossier) : bootstrapGaps(general)
  const work_context = dossier ? yield* workContext(dossier, gaps) : null
  const complete = gaps.length === 0
  const sound = (aspect: Gap["field"]) => gaps.every(({ field }) => field !== aspect)
  // Without a work item, nothing that depends on one is known to be complete.
  const soundForWork = (aspect: Gap["field"]) => dossier !== undefined && sound(aspect)
  const completed = new Set(
    dossier?.dependencies.filter(({ status }) => status === "completed").map((it) => it.external_key)
  )
  return {
    ok: complete,
    level: "L1",
    project_revision: general.revision,
    selection_basis: request.selection_basis,
    session_id: request.session?.id ?? null,
    checkpoint_id: general.checkpoint?.id ?? null,
    delta_after_revision: dossier?.delta.baseline ?? null,
    omitted_refs: work_context?.omitted_chunks.map(({ section, key }) => `${section}/${key}`) ?? [],
    diagnostic_text: complete ? null : [...new Set(gaps.map(({ reason }) => reason))].join("\n"),
    work_context,
    completeness: {
      complete,
      status: complete ? "complete" : "incomplete",
      source_fresh: sound("source_fresh"),
      work_item_found: sound("work_item_found"),
      rules_complete: sound("rules_complete"),
      work_state_complete: soundForWork("work_state_complete"),
      acceptance_complete: soundForWork("acceptance_complete"),
      dependencies_complete: soundForWork("dependencies_complete"),
      decision_context_complete: soundForWork("decision_context_complete"),
      goal_context_complete: soundForWork("goal_context_complete"),
      unresolved_required_dependencies:
        request.work?.depends_on.filter(({ key, required }) => required && !completed.has(key)).map(({ key }) => key) ??
        [],
      evidence_gaps: dossier && dossier.work.completion !== "verified" ? ["no_current_verified_evidence"] : [],
      source_versions: sourceVersions(general),
      issues: gaps
    }
  } satisfies CompiledContext
})

export const terms = Effect.fnUntraced(function* (request: { readonly work: Work; readonly agent: string }) {
  const index = yield* SourceIndex
  return termsHash(request.work, { request, project: yield* index.project, rules: yield* index.facts("rule") })
})
