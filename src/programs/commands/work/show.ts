import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Currency, currencyOf } from "../../../services/domain/completion/documents.ts"
import { branch, cached, sourceShaField, workKey } from "../../../services/domain/fields.ts"
import { Checkpoint, Evidence } from "../../../services/domain/journal/records.ts"
import { Concern, describeLanding, Landing, Proof } from "../../../services/domain/proof/proof.ts"
import { Text } from "../../../services/domain/sources/facts.ts"
import { lineOf, Obstacle, keyAndTitle, shortKey, Work } from "../../../services/domain/sources/projection.ts"
import { details, lines, next, numbered, section, table } from "../../../services/domain/text/layout.ts"
import { outcomeBehind } from "../../../services/proofs.ts"
import { placeOfReport, ReportPlace, reportPlaceNotes } from "../../core/completion/evidence.ts"
import { findWork, keyWord } from "../../core/project/lookup.ts"
import { verifierModule } from "../../core/project/organization.ts"
import { workRow, WorkRow } from "../../core/project/queues.ts"
import { queryFields, queryResult, sourceNotes, takeSnapshot, unreadableSource } from "../../core/project/snapshot.ts"
import { withRevisions } from "../../core/project/source-marks.ts"
import { findBranch } from "../../core/sessions/branches.ts"
import { ClaimView, holdingsOn } from "../../core/sessions/holdings.ts"
import { openQuestions } from "../../core/sessions/questions.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { concernLines, proofDetails } from "../../views/proofs.ts"
import { workTable } from "../../views/work-rows.ts"

const relatives = { limit: 20, inFileOrder: true } as const

const workShow = defineOperation({
  name: "work show",
  description: "Show one work item with its dependencies, holder and last checkpoint",
  cli: { positionals: ["work"], example: "awr work show CART-2" },
  input: Schema.Struct({ work: workKey, source_sha: sourceShaField, branch, cached }),
  output: Schema.Struct({
    ...queryFields,
    work: Schema.Struct({
      ...Work.fields,
      revision: Schema.Number,
      concerns: Schema.Array(Concern),
      /** Null unless AWR has recorded a completion. */
      landing: Schema.NullOr(Landing),
      proof: Schema.NullOr(Proof)
    }),
    ready: Schema.Boolean,
    diagnostics: Schema.Array(Obstacle),
    active_claims: Schema.Array(ClaimView),
    dependencies: Schema.Array(WorkRow),
    dependents: Schema.Array(WorkRow),
    dependent_total: Schema.Number,
    parts: Schema.Array(WorkRow),
    part_total: Schema.Number,
    checkpoint: Schema.NullOr(Checkpoint),
    evidence: Schema.Array(
      Schema.Struct({ ...Evidence.omit("report").fields, currency: Currency, report_in: ReportPlace })
    ),
    /** With a source SHA, for completed work: whether its reports hold at that SHA. */
    verification: Schema.NullOr(Schema.Struct({ verified: Schema.Boolean, problem: Text }))
  }),
  handler: Effect.fnUntraced(function* (input) {
    const snapshot = yield* takeSnapshot(input)
    const index = yield* SourceIndex
    const work = yield* findWork(input.work)
    const key = work.external_key
    const branch = (yield* findBranch(input.branch)).id
    const holdings = yield* holdingsOn(branch)
    const questions = yield* openQuestions(branch)
    const rows = (items: ReadonlyArray<Work>) => items.map((item) => workRow(item, holdings, questions))
    const { queue, ready, diagnostics, claim } = workRow(work, holdings, questions)
    const [revised] = yield* withRevisions("work", [work])
    const [checkpoint] = yield* (yield* Journal).list("checkpoint", { work: key, branch, limit: 1 })
    const evidence = yield* (yield* Journal).list("evidence", { work: key, limit: relatives.limit })
    const outcome = yield* outcomeBehind(work)
    const proof = (work.proof_id && outcome?.proof) || null
    const unknown = {
      state: "unknown",
      agent: proof?.by.name ?? null,
      branch: proof?.branch ?? null,
      commit: null,
      uncommitted_in: null
    } as const
    const { source_sha } = input
    const checked =
      source_sha &&
      work.status === "completed" &&
      (yield* (yield* verifierModule).verifyCompleted(source_sha, branch, [key]))
    return {
      ...queryResult(snapshot),
      work: {
        ...work,
        queue,
        revision: revised?.revision ?? 1,
        proof,
        concerns: (work.concerns && proof?.concerns) ?? [],
        landing: work.landing ?? (outcome?.state === "completed" ? unknown : null)
      },
      ready,
      diagnostics,
      active_claims: claim ? [claim] : [],
      dependencies: rows(yield* index.work({ keys: work.depends_on.map(({ key }) => key) })),
      dependents: rows(yield* index.work({ dependsOn: key }, relatives)),
      dependent_total: yield* index.countWork({ dependsOn: key }),
      parts: rows(yield* index.work({ parent: key }, relatives)),
      part_total: yield* index.countWork({ parent: key }),
      checkpoint: checkpoint ?? null,
      evidence: yield* Effect.forEach(evidence, (record) =>
        Effect.map(placeOfReport(record), (report_in) => ({
          ...Struct.omit(record, "report"),
          currency: currencyOf(record, source_sha, branch),
          report_in
        }))
      ),
      verification: checked ? { verified: checked.verified > 0, problem: checked.gaps.sample[0]?.detail ?? null } : null
    }
  }),
  render: ({ work, checkpoint, ...output }) =>
    lines(
      keyAndTitle(work, ": "),
      details({
        Status: work.status + (work.raw_status && work.raw_status !== work.status ? ` ("${work.raw_status}")` : ""),
        Archived: work.archived && "yes",
        Queue: work.queue === "current" ? "current (under way)" : work.queue,
        Completion:
          work.completion === "declared"
            ? "declared, not verified"
            : work.completion === "in_review"
              ? "held for review, not verified"
              : work.completion,
        Landing:
          work.landing &&
          work.landing.state !== "unknown" &&
          `${work.landing.state} (it ${describeLanding(work.landing)})`,
        ...(work.proof && proofDetails(work.proof)),
        "At that SHA":
          output.verification && (output.verification.problem ?? (output.verification.verified && "verified")),
        Ledger: work.pending === "not_in_ledger" && "does not say so yet",
        "Not ready": output.diagnostics.map(({ detail }) => detail).join("; "),
        Source: lineOf({ source_ref: work.source_ref }),
        Under: work.section,
        Priority: work.priority,
        Owner: work.owner,
        Goal: work.goals.join(", "),
        Milestone: work.milestone,
        "Part of": work.parent && shortKey(work.parent),
        About: !work.summary?.includes("\n") && work.summary,
        "Next action": checkpoint?.next_action ?? work.next_action
      }),
      section(
        "About",
        work.summary?.includes("\n") ? work.summary.split("\n").map((line) => `  ${line}`.trimEnd()) : []
      ),
      section("Acceptance", numbered(work.acceptance)),
      section("Concerns", concernLines(work.concerns)),
      section("Open loops", numbered(checkpoint?.open_loops ?? [])),
      section("Depends on", workTable(output.dependencies, { status: true })),
      section(`Needed by (${output.dependent_total})`, workTable(output.dependents, { status: true })),
      section(`Parts (${output.part_total})`, workTable(output.parts, { status: true })),
      section(
        "Evidence",
        table(
          output.evidence.map((it) => [
            it.external_key,
            it.level,
            it.command ?? "no command",
            reportPlaceNotes[it.report_in]
          ])
        )
      ),
      sourceNotes(output),
      next(
        work.review?.state === "waiting"
          ? `awr review ${keyWord(work.external_key)}`
          : work.queue === "ready" || work.queue === "current"
            ? `awr start ${keyWord(work.external_key)}`
            : "awr ready"
      )
    ),
  failure: unreadableSource
})

export const operations = [workShow]
