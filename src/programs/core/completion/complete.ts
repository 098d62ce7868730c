// The two ways in which work closes: on evidence, or on a confirmation that a policy allows.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import {
  citedEvidence,
  levelNeeded,
  rankOf,
  type CompletionInput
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
import { briefProof } from "../../../services/domain/proof/proof.ts"
import { criteriaOf } from "../../../services/domain/readiness/outline.ts"
import type { RankedLevel } from "../../../services/domain/sources/facts.ts"
import type { Project } from "../../../services/domain/sources/manifest.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import {
  planChange,
  situationOf,
  startsByClaim,
  withOpenObstacles,
  type StatusChange
} from "../ledger/change-status.ts"
import { describeChange } from "../ledger/transitions.ts"
import { findWork } from "../project/lookup.ts"
import { queryResult, takeSnapshot, unreadableSource } from "../project/snapshot.ts"
import { attest, type Attestation } from "../proof/attest.ts"
import { findBranch } from "../sessions/branches.ts"
import { actingSession, type CallerWrite } from "../sessions/caller.ts"
import { leftoverOf } from "../sessions/leftovers.ts"
import { commitToLedger } from "../writes/commit.ts"
import { evidenceNamed } from "./evidence.ts"
import { checkEvidence, decodeReport, loadReport, refuseIf } from "./reports.ts"
import { requiredRuns, type BoundRun } from "./runs.ts"
import { presentByGit, type PresentFiles } from "./sources.ts"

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
  payload: StatusChange["payload"],
  grounds: Omit<Attestation, keyof Closing | "open_loops">
) {
  const journal = yield* Journal
  const { project, session, endSession } = closing
  const { open_loops, puts: leftover } = yield* leftoverOf(closing.work, session)
  const { proof, puts: stretches } = yield* attest({ ...closing, ...grounds, open_loops })
  const puts = [...stretches, ...leftover]
  const now = yield* journal.now
  const claims = yield* journal.list("claim", { session: session.id, open: true })
  const alongside = endSession
    ? [sessionEnded(session, claims, { status: "ended", why: "the work is complete", now })]
    : claimsReleased(claims, now)
  const plan = yield* planChange(project, {
    ...closing,
    basis: grounds.basis,
    payload,
    proof,
    puts,
    action: "complete",
    actor: session.agent_id,
    changes,
    alongside
  })
  return { ...plan, changes, proof, open_loops }
})

interface Subject {
  readonly work: Work
  readonly criteria: ReadonlyArray<string>
  readonly branch: OnBranch
  /** Evidence that is not on record yet, and that the input cites. */
  readonly draft?: EvidenceContent
}

/** Gates 2 to 7, which every completion on evidence passes. Gives the evidence that was cited, with its reports' checks. */
const passGates = Effect.fnUntraced(function* (input: CompletionInput, { work, criteria, branch, draft }: Subject) {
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
      return { ...evidence, checks: report.checks }
    })
  )
})

/** The runs that a completion rests on, and the files as they were found. */
export interface Backing {
  readonly runs: ReadonlyArray<BoundRun>
  readonly present: PresentFiles | undefined
}

/** Gate 8, where the project has a [verify] table. */
export const checksGateOf = Effect.fnUntraced(function* ({ project, work, session }: Closing) {
  const present = yield* Effect.orElseSucceed(presentByGit, () => undefined)
  const runs = project.verify ? yield* requiredRuns(project.verify, work, session, present) : []
  if (project.verify?.prove && !runs.some(({ binding }) => binding.prove)) {
    return yield* gateRefusal(
      8,
      "The project asks that its tests be tried without the change, and that has not been done.",
      "Run: awr verify"
    )
  }
  return { runs, present } satisfies Backing
})

/** All the gates, then the plan of the write. `done` has found its backing already. */
export const completeOnEvidence = Effect.fnUntraced(function* (
  closing: Closing,
  input: CompletionInput,
  criteria: ReadonlyArray<string>,
  backing?: Backing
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
  const { runs, present } = backing ?? (yield* checksGateOf(closing))
  const checks = vetted.flatMap(({ checks }) => checks)
  const reported = backing
    ? []
    : vetted.flatMap(({ command }) => (command && !runs.some(({ run }) => run.purpose === command) ? command : []))
  return yield* close(closing, written, payload, {
    basis: "verified",
    present,
    source_sha: input.source_sha,
    criteria: criteria.map((text) => {
      const check = checks.find((it) => it.criteria.includes(text))
      return { text, seen: check?.details ?? check?.result ?? null }
    }),
    commands: [
      ...runs.map(({ run, required }) => ({ command: run.purpose, required, passed: run.status === "succeeded" })),
      ...[...new Set(reported)].map((command) => ({ command, required: false, passed: true }))
    ],
    prove: runs.find(({ binding }) => binding.prove)?.binding.prove ?? null
  })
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
  return yield* close(closing, { ...changes, ordinary_completion }, ordinary_completion, {
    basis: kind,
    present: yield* Effect.orElseSucceed(presentByGit, () => undefined),
    criteria: criteriaOf(closing.work).map((text) => ({ text, seen: closing.reason })),
    commands: [],
    prove: null
  })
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
      const { write, changes, unwritten, proof } = yield* plan({
        project,
        work,
        session,
        reason: input.reason,
        endSession: input.end_session
      })
      return {
        write,
        result: { ...describeChange("complete", work, input.reason, changes), ...unwritten, proof: briefProof(proof) }
      }
    })
  )

export const completeWork = (
  input: CloseRequest & { readonly completion: CompletionInput; readonly checklist?: boolean }
) =>
  closeBy("work complete", input, (closing) =>
    input.checklist
      ? completeOnEvidence({ ...closing, whenReadOnly: "record" }, input.completion, criteriaOf(closing.work))
      : completeOnEvidence(closing, input.completion, closing.work.acceptance)
  )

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
  readonly checklist?: boolean
}) {
  const result = queryResult(yield* takeSnapshot())
  yield* unreadableSource(result) ?? Effect.void
  const item = yield* findWork(input.work)
  const work = item.external_key
  const criteria = input.checklist ? criteriaOf(item) : item.acceptance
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
