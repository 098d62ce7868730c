// The two ways in which work closes: on evidence, or on a confirmation that a policy allows.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import {
  citedEvidence,
  type CompletionInput,
  levelNeeded,
  rankOf
} from "../../../services/domain/completion/documents.ts"
import { coverageGate, criteriaGate, gateRefusal } from "../../../services/domain/completion/gates.ts"
import { policyFor } from "../../../services/domain/completion/policy.ts"
import { EvidenceMissing } from "../../../services/domain/errors.ts"
import { sha256 } from "../../../services/domain/hash.ts"
import type { OnBranch } from "../../../services/domain/ids.ts"
import { claimsReleased, sessionEnded } from "../../../services/domain/journal/claims.ts"
import type { EvidenceContent, Session } from "../../../services/domain/journal/records.ts"
import type { WorkChanges } from "../../../services/domain/planning/ledger-edit.ts"
import { decideTransition } from "../../../services/domain/planning/transitions.ts"
import type { RankedLevel } from "../../../services/domain/sources/facts.ts"
import type { Project } from "../../../services/domain/sources/manifest.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import {
  planChange,
  situationOf,
  startsByClaim,
  type StatusChange,
  withOpenObstacles
} from "../ledger/change-status.ts"
import { describeChange } from "../ledger/transitions.ts"
import { findWork } from "../project/lookup.ts"
import { queryResult, takeSnapshot, unreadableSource } from "../project/snapshot.ts"
import { findBranch } from "../sessions/branches.ts"
import { actingSession, type CallerWrite } from "../sessions/caller.ts"
import { commitToLedger } from "../writes/commit.ts"
import { evidenceNamed } from "./evidence.ts"
import { checkEvidence, decodeReport, loadReport, refuseIf } from "./reports.ts"

export interface Closing extends Pick<StatusChange, "reason" | "whenReadOnly"> {
  readonly project: Project
  readonly work: Work
  readonly session: Session
  readonly endSession?: boolean
}

/** Gate 1. For `done`, the claim is what makes work in progress: the ledger may lag, or have been ticked a step early. */
export const stateGate = Effect.fnUntraced(function* ({ project, work, session, whenReadOnly }: Closing) {
  const started =
    (whenReadOnly || startsByClaim(project, work)) && ["planned", "ready", "claimed", "completed"].includes(work.status)
  const situation = yield* situationOf(
    started ? { ...(yield* withOpenObstacles(work)), status: "in_progress" } : work,
    session,
    session.branch_id
  )
  return yield* decideTransition("complete", situation)
})

const close = Effect.fnUntraced(function* (
  closing: Closing,
  changes: WorkChanges,
  proof: Pick<StatusChange, "basis" | "payload">
) {
  const journal = yield* Journal
  const { project, session, endSession } = closing
  const now = yield* journal.now
  const claims = yield* journal.list("claim", { session: session.id, open: true })
  const alongside = endSession
    ? [sessionEnded(session, claims, { status: "ended", why: "the work is complete", now })]
    : claimsReleased(claims, now)
  const plan = yield* planChange(project, {
    ...closing,
    ...proof,
    action: "complete",
    actor: session.agent_id,
    changes,
    alongside
  })
  return { ...plan, changes }
})

interface Proof {
  readonly work: Work
  readonly criteria: ReadonlyArray<string>
  readonly branch: OnBranch
  /** Evidence that is not on record yet, and that the input cites. */
  readonly draft?: EvidenceContent
}

/** Gates 2 to 7, which every completion on evidence passes. Gives the evidence that was cited. */
const passGates = Effect.fnUntraced(function* (input: CompletionInput, { work, criteria, branch, draft }: Proof) {
  yield* refuseIf(criteriaGate(criteria, input))
  const demand = {
    work: work.external_key,
    source_sha: input.source_sha,
    branch,
    level: levelNeeded(input.minimum_level)
  }
  return yield* Effect.forEach(citedEvidence(input), (name) =>
    Effect.gen(function* () {
      const evidence = draft ?? (yield* evidenceNamed(name))
      if (!evidence)
        return yield* gateRefusal(3, `There is no evidence ${name}.`, "Record it first: awr evidence add --input FILE")
      const report = yield* checkEvidence(evidence, demand, criteria)
      const mapped = input.acceptance
        .filter(({ evidence }) => evidence.includes(name))
        .map(({ criterion }) => criterion)
      yield* refuseIf(coverageGate([report], mapped))
      return evidence
    })
  )
})

/** All seven gates, then the plan of the write. */
export const completeOnEvidence = Effect.fnUntraced(function* (
  closing: Closing,
  input: CompletionInput,
  criteria: ReadonlyArray<string>
) {
  const { work, session } = closing
  const changes = yield* stateGate(closing)
  const vetted = yield* passGates(input, { work, criteria, branch: session.branch_id })
  const listed = new Set(work.evidence.map(({ locator }) => locator))
  const written: WorkChanges = {
    ...changes,
    add_evidence: [...new Set(vetted.map(({ locator }) => locator))].filter((locator) => !listed.has(locator)),
    evidence_level: vetted.map(({ level }) => level).sort((a, b) => rankOf(a) - rankOf(b))[0]
  }
  const payload = { source_sha: input.source_sha, evidence: vetted.map(({ external_key }) => external_key) }
  return yield* close(closing, written, { basis: "verified", payload })
})

export const completeOnConfirmation = Effect.fnUntraced(function* (
  closing: Closing,
  kind: "user_confirmation" | "business_check"
) {
  const changes = yield* stateGate(closing)
  const policy = policyFor(closing.project, closing.work)
  if (policy instanceof EvidenceMissing) return yield* policy
  const ordinary_completion = {
    kind,
    policy_id: policy.policy_id,
    basis: closing.reason,
    recorded_by: closing.session.agent_id
  }
  return yield* close(closing, { ...changes, ordinary_completion }, { basis: kind, payload: ordinary_completion })
})

type CloseRequest = CallerWrite & { readonly work: string; readonly reason: string; readonly end_session?: boolean }

const closeBy = <E, R>(
  name: string,
  input: CloseRequest,
  plan: (closing: Closing) => Effect.Effect<Effect.Effect.Success<ReturnType<typeof completeOnConfirmation>>, E, R>
) =>
  commitToLedger({ name, input }, ({ project }) =>
    Effect.gen(function* () {
      const work = yield* findWork(input.work)
      const session = yield* actingSession(input, work.external_key)
      const { write, changes, unwritten } = yield* plan({
        project,
        work,
        session,
        reason: input.reason,
        endSession: input.end_session
      })
      return { write, result: { ...describeChange("complete", work, input.reason, changes), ...unwritten } }
    })
  )

export const completeWork = (input: CloseRequest & { readonly completion: CompletionInput }) =>
  closeBy("work complete", input, (closing) => completeOnEvidence(closing, input.completion, closing.work.acceptance))

export const confirmWork = (input: CloseRequest & { readonly kind?: "user_confirmation" | "business_check" }) =>
  closeBy("work confirm", input, (closing) => completeOnConfirmation(closing, input.kind ?? "user_confirmation"))

/** Derives evidence and a completion input from a report, and holds them to the same gates. It writes nothing. */
export const draftCompletion = Effect.fnUntraced(function* ({
  evidence_key,
  source_sha,
  level,
  ...input
}: {
  readonly work: string
  readonly report: string
  readonly evidence_key: string
  readonly source_sha: string
  readonly level: RankedLevel
  readonly branch?: string
}) {
  const result = queryResult(yield* takeSnapshot())
  yield* unreadableSource(result) ?? Effect.void
  const item = yield* findWork(input.work)
  const { external_key: work, acceptance: criteria } = item
  const branch = yield* findBranch(input.branch)
  const acceptance = criteria.map((criterion) => ({ criterion, evidence: [evidence_key] }))
  const completion = { version: 1 as const, source_sha, minimum_level: level, acceptance }
  yield* refuseIf(criteriaGate(criteria, completion))

  const { path: locator, bytes } = yield* loadReport(input.report)
  const { command, scope, verified_at } = yield* decodeReport(locator, bytes)
  const evidence = {
    ...{
      external_key: evidence_key,
      evidence_type: "completion_report",
      level,
      summary: `Checks of ${work} by: ${command}`
    },
    ...{ locator, scope, work, branch: branch.name },
    ...{ sha256: sha256(bytes), source_sha, command, verified_at }
  }
  const draft = { ...evidence, branch_id: branch.id, report: null }
  yield* passGates(completion, { work: item, criteria, branch: branch.id, draft })
  return { ...result, report_sha256: evidence.sha256, evidence, completion }
})
