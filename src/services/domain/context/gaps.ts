// What a context lacks. Each reason is a sentence for the agent that reads it.
import { placeOf } from "../errors.ts"
import { isConfirmedGoal } from "../sources/goals.ts"
import { lineOf, shortKey, type Work } from "../sources/projection.ts"
import { rulesInForce } from "./applicability.ts"
import type { Dossier, WorkDossier } from "./dossier.ts"
import type { Gap } from "./packets.ts"

const gap = (field: Gap["field"], code: string, reference: string, reason: string): Gap => ({
  field,
  code,
  reference,
  reason
})

const present = (...gaps: ReadonlyArray<Gap | false>) => gaps.filter((found) => found !== false)

const sourceGaps = ({ sources }: Dossier) =>
  sources.flatMap(({ fault, path, domain }) => {
    if (!fault) return []
    const reason = `${placeOf(path, fault)}: ${fault.message} Its facts here may be out of date.`
    const fields: ReadonlyArray<Gap["field"]> = [
      "source_fresh",
      ...(domain === "rules" ? (["rules_complete"] as const) : []),
      ...(domain === "decisions" ? (["decision_context_complete"] as const) : [])
    ]
    return fields.map((field) => gap(field, "source_not_fresh", path, reason))
  })

const ruleGaps = (dossier: Dossier) => [
  ...present(
    dossier.project.profile === "standard" &&
      !dossier.sources.some(({ domain }) => domain === "rules") &&
      gap("rules_complete", "rules_source_missing", dossier.project.name, "The project has no rules source.")
  ),
  ...rulesInForce(dossier)
    .filter(({ rule, applies, binding }) => binding && (applies === "unknown" || rule.severity === null))
    .map(({ rule }) => {
      const cause =
        rule.unresolved.length > 0
          ? `it has no ${rule.unresolved.join(" or ")}`
          : `it depends on the ${rule.scope?.type}`
      const reason = `The rule at ${lineOf(rule)} may apply (${cause}), so it is included.`
      return gap("rules_complete", "rule_applicability_unknown", rule.external_key, reason)
    })
]

const stateGaps = (work: Work, { project, checkpoint, direction }: Dossier & { readonly direction?: string }) => {
  const lacks = (code: string, reason: string) => gap("work_state_complete", code, work.external_key, reason)
  const open = work.queue !== "closed"
  return present(
    work.status === "unknown" &&
      lacks("unknown_work_status", `The status "${work.raw_status ?? ""}" is not understood.`),
    open &&
      !work.next_action &&
      !checkpoint &&
      !direction &&
      lacks("missing_next_action", "No next action is stated or saved."),
    open && project.profile === "standard" && !work.milestone && lacks("missing_phase", "The work has no milestone."),
    work.status === "blocked" && !work.blocker && lacks("missing_blocker", "The work is blocked, with no reason given.")
  )
}

export const bootstrapGaps = (dossier: Dossier): ReadonlyArray<Gap> => [
  ...sourceGaps(dossier),
  ...(dossier.request.work
    ? stateGaps(dossier.request.work, dossier)
    : [gap("work_item_found", "work_selection_required", "", "No work is selected. Name it, or run `awr start`.")]),
  ...ruleGaps(dossier)
]

const goalGaps = ({ goals, unknownGoals, work }: WorkDossier) => [
  ...unknownGoals.map((link) =>
    gap("goal_context_complete", "work_goal_unresolved", link, `The goal "${link}" is not in any source.`)
  ),
  ...goals
    .filter(({ status }) => !isConfirmedGoal(status))
    .map((goal) =>
      gap(
        "goal_context_complete",
        "goal_unconfirmed",
        goal.external_key,
        `The goal at ${lineOf(goal)} is not confirmed.`
      )
    ),
  ...present(
    goals.length + unknownGoals.length === 0 &&
      gap("goal_context_complete", "goal_missing", work.external_key, "The work links to no goal.")
  )
]

export const workGaps = (dossier: WorkDossier): ReadonlyArray<Gap> => {
  const { work, dependencies } = dossier
  const key = work.external_key
  return [
    ...bootstrapGaps(dossier),
    ...goalGaps(dossier),
    ...present(
      work.acceptance.length === 0 &&
        gap("acceptance_complete", "missing_acceptance", key, "No criteria are stated, so the title stands in.")
    ),
    ...work.obstacles
      .filter(({ code }) => code === "missing_dependency" || code === "dependency_cycle")
      .map(({ code, detail }) => gap("dependencies_complete", code, key, `The work ${detail}.`)),
    ...dependencies
      .filter(({ status }) => status === "unknown")
      .map(({ external_key }) =>
        gap(
          "dependencies_complete",
          "unknown_status",
          external_key,
          `The status of ${shortKey(external_key)} is unknown.`
        )
      )
  ]
}
