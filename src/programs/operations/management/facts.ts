// The one place that gathers what the sources and the journal know about an item's coordination.
import * as Effect from "effect/Effect"
import { compactionState } from "../../../services/domain/hosts/compaction.ts"
import { admissionGaps, contractFingerprint } from "../../../services/domain/management/contract.ts"
import { isVouchedFor, type ManagementFacts } from "../../../services/domain/management/decision.ts"
import type { Obstacle, Work } from "../../../services/domain/projection.ts"
import type { Session } from "../../../services/domain/records.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { latestCompaction } from "../session/measurements.ts"
import type { Snapshot } from "../snapshot.ts"

const aboutDependencies: ReadonlyArray<Obstacle["code"]> = [
  "missing_dependency",
  "dependency_cycle",
  "dependency_not_completed"
]

export const gatherFacts = Effect.fnUntraced(function* (
  snapshot: Snapshot,
  work: Work,
  branch: string | null,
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
