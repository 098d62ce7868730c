import * as Effect from "effect/Effect"
import { type Language } from "../../../services/domain/handoff/packet.ts"
import { phrases } from "../../../services/domain/handoff/phrases.ts"
import { roadmapOf } from "../../../services/domain/handoff/roadmap.ts"
import { type Goal, isFromPrimary } from "../../../services/domain/projection.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"

/** Milestones if the project has any, else the sections of its plan, else its goals, else its ledger's headings. */
export const gatherRoadmap = Effect.fnUntraced(function* (goals: ReadonlyArray<Goal>, language: Language) {
  const index = yield* SourceIndex
  const other = phrases[language].otherWork
  const isPrimary = isFromPrimary(yield* index.sources)
  const plans = yield* index.facts("plan")
  const milestones = plans.filter(({ kind }) => kind === "milestone")
  const planned =
    milestones.length > 0
      ? milestones
      : plans.filter((plan) => isPrimary(plan) && !plan.external_key.endsWith("#preamble"))
  const byMilestone = yield* index.progressBy("milestone")
  if (planned.length > 0 || byMilestone.some(({ name }) => name !== null)) return roadmapOf(planned, byMilestone, other)
  const byGoal = yield* index.progressBy("goal")
  if (byGoal.some(({ name }) => name !== null)) return roadmapOf(goals, byGoal, other)
  const bySection = yield* index.progressBy("section")
  const nothing = {
    name: null,
    total: 0,
    completed: 0,
    verified: 0,
    open: 0,
    under_way: 0,
    ready: 0,
    blocked: 0,
    depends_on: []
  }
  return roadmapOf([], bySection.length > 0 ? bySection : [nothing], other)
})
