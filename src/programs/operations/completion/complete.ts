// The two ways in which work closes: on evidence, or on a confirmation that a policy allows.
import * as Effect from "effect/Effect"
import { claimsReleased, sessionEnded } from "../../../services/domain/claims.ts"
import {
  citedEvidence,
  type CompletionInput,
  levelNeeded,
  rankOf
} from "../../../services/domain/completion/documents.ts"
import { coverageGate, criteriaGate, gateRefusal } from "../../../services/domain/completion/gates.ts"
import { policyFor } from "../../../services/domain/completion/policy.ts"
import { EvidenceMissing } from "../../../services/domain/errors.ts"
import type { WorkChanges } from "../../../services/domain/ledger-edit.ts"
import type { Project } from "../../../services/domain/manifest.ts"
import type { Work } from "../../../services/domain/projection.ts"
import type { Session } from "../../../services/domain/records.ts"
import { decideTransition } from "../../../services/domain/transitions.ts"
import { Journal } from "../../../services/Journal.ts"
import { type Change, planChange, situationOf } from "../change-work.ts"
import { evidenceNamed } from "../evidence/record.ts"
import { asIfOpen } from "../open-again.ts"
import { pass, vetEvidence } from "./reports.ts"

export interface Closing extends Pick<Change, "reason" | "orJournalAlone"> {
  readonly project: Project
  readonly work: Work
  readonly session: Session
  readonly endSession?: boolean
}

/** Gate 1. For `done`, the claim is what makes work in progress: the ledger may lag, or have been ticked a step early. */
export const stateGate = Effect.fnUntraced(function* ({ work, session, orJournalAlone }: Closing) {
  const started = orJournalAlone && ["planned", "ready", "claimed", "completed"].includes(work.status)
  const situation = yield* situationOf(
    started ? { ...(yield* asIfOpen(work)), status: "in_progress" } : work,
    session,
    session.branch_id
  )
  return yield* decideTransition("complete", situation)
})

const close = Effect.fnUntraced(function* (
  closing: Closing,
  changes: WorkChanges,
  proof: Pick<Change, "basis" | "payload">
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

/** All seven gates, then the plan of the write. */
export const completeOnEvidence = Effect.fnUntraced(function* (
  closing: Closing,
  input: CompletionInput,
  criteria: ReadonlyArray<string>
) {
  const { work, session } = closing
  const changes = yield* stateGate(closing)
  yield* pass(criteriaGate(criteria, input))

  const demand = {
    work: work.external_key,
    source_sha: input.source_sha,
    branch: session.branch_id,
    level: levelNeeded(input.minimum_level)
  }
  const vetted = yield* Effect.forEach(citedEvidence(input), (name) =>
    Effect.gen(function* () {
      const evidence = yield* evidenceNamed(name)
      if (!evidence)
        return yield* gateRefusal(3, `There is no evidence ${name}.`, "Record it first: awr evidence add --input FILE")
      const report = yield* vetEvidence(evidence, demand, criteria)
      const mapped = input.acceptance
        .filter(({ evidence }) => evidence.includes(name))
        .map(({ criterion }) => criterion)
      yield* pass(coverageGate([report], mapped))
      return evidence
    })
  )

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
