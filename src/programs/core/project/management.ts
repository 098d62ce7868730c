// The one place that gathers what the sources and the journal know about an item's coordination.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { ClaimConflict, SourceConflict } from "../../../services/domain/errors.ts"
import { compactionState } from "../../../services/domain/hosts/compaction.ts"
import type { OnBranch, WorkKey } from "../../../services/domain/ids.ts"
import { claimConflict } from "../../../services/domain/journal/claims.ts"
import { bySession } from "../../../services/domain/journal/events.ts"
import { type Assessment, put, type Session } from "../../../services/domain/journal/records.ts"
import { admissionGaps, contractFingerprint } from "../../../services/domain/management/contract.ts"
import { assess, decide, isVouchedFor, type ManagementFacts } from "../../../services/domain/management/decision.ts"
import type { WorkObservation } from "../../../services/domain/management/observation.ts"
import { type Obstacle, shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import { latestCompaction } from "../conversations/compactions.ts"
import { actingSession, type CallerInput, type CallerWrite } from "../sessions/caller.ts"
import { holdingOf } from "../sessions/holdings.ts"
import { commit } from "../writes/commit.ts"
import { findWork, keyWord } from "./lookup.ts"
import type { Snapshot } from "./snapshot.ts"

const aboutDependencies: ReadonlyArray<Obstacle["code"]> = [
  "missing_dependency",
  "dependency_cycle",
  "dependency_not_completed"
]

export const gatherFacts = Effect.fnUntraced(function* (
  snapshot: Snapshot,
  work: Work,
  branch: OnBranch,
  session?: Session
) {
  const journal = yield* Journal
  const ofWork = { work: work.external_key, branch }
  const latest = (type: string) => Effect.map(journal.events({ ...ofWork, type, limit: 1 }), ([event]) => event?.id)
  const ledger = snapshot.project.sources.find(({ id }) => id === work.source_ref.source_id)
  const goals = yield* (yield* SourceIndex).facts("goal", work.goal_keys)
  const records = yield* journal.list("assessment", { ...ofWork, limit: 2 })
  const unsettled = (yield* journal.list("execution", { ...ofWork, open: true })).filter(
    (execution) => !isVouchedFor(execution, records[0])
  )
  const facts: ManagementFacts = {
    fingerprint: contractFingerprint(work, ledger?.options.ordinary_work_policy),
    records,
    admissionGaps: admissionGaps(work, goals, snapshot.sources),
    unresolvedDependencies: work.obstacles
      .filter(({ code }) => aboutDependencies.includes(code))
      .map(({ detail }) => detail),
    wait: (yield* journal.list("wait", { ...ofWork, limit: 1 }))[0]?.id,
    handoff: yield* latest("work.handed_off"),
    resume: yield* latest("session.resumed"),
    unsettledExecutions: unsettled.map(({ id }) => id),
    managedExecution: unsettled.find(({ executor }) => executor === "managed_local")?.id,
    handoffCandidate: compactionState(session && (yield* latestCompaction(session))) === "handoff_candidate"
  }
  return facts
})

type Assessing = CallerWrite & {
  readonly work: string
  readonly contract_fingerprint: string
  readonly observation: WorkObservation
}

/** Continuous management cannot be undone, so a bystander may not impose it. */
const owningSession = Effect.fnUntraced(function* (input: CallerInput, work: WorkKey) {
  const session = yield* actingSession(input, work)
  const holding = yield* holdingOf(work, session.branch_id)
  if (holding && holding.session.id !== session.id) return yield* claimConflict(holding)
  if (holding || session.work === work) return session
  return yield* new ClaimConflict({
    message: `That session does not work on ${shortKey(work)}.`,
    hint: `Take it first: awr start ${keyWord(work)}`
  })
})

const recordAssessment = Effect.fnUntraced(function* (input: Assessing, snapshot: Snapshot) {
  const journal = yield* Journal
  const work = yield* findWork(input.work)
  const key = work.external_key
  const session = yield* owningSession(input, key)
  const facts = yield* gatherFacts(snapshot, work, session.branch_id)
  if (input.contract_fingerprint !== facts.fingerprint) {
    return yield* new SourceConflict({
      message: `That fingerprint is not the present contract of ${shortKey(key)}. Nothing was written.`,
      hint: `Read the work again and observe it anew: awr work prepare ${keyWord(key)}`,
      details: { expected: input.contract_fingerprint, actual: facts.fingerprint }
    })
  }

  const { observation, contract_fingerprint } = input
  const decision = decide(observation, facts)
  const assessment: Assessment = {
    ...bySession(session),
    id: yield* journal.newId,
    work: key,
    agent_id: session.agent_id,
    contract_fingerprint,
    observation,
    mode: decision.mode,
    reasons: [...new Set(decision.reasons.map(({ code }) => code))],
    created_at: yield* journal.now
  }
  const event = yield* journal.record({
    ...bySession(session),
    work: key,
    event_type: "management.assessed",
    summary: `${session.agent_id} assessed the work as ${decision.mode}`,
    payload: { assessment_id: assessment.id, mode: decision.mode, reasons: assessment.reasons },
    puts: [put("assessment", assessment)]
  })
  // The receipt keeps the decision as it was taken, with reasons such as a changed contract that the record settles.
  return { work: key, ...assess({ ...facts, records: [assessment] }), decision, assessment_id: assessment.id, event }
})

export const manageWork = (input: Assessing) =>
  commit({ name: "work manage", input }, (snapshot) => recordAssessment(input, snapshot))
