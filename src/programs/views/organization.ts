// The organization report as text. Its JSON counts every gap; text keeps what needs repair apart from advice.
import type { Organization } from "../../services/domain/organization/report.ts"
import { lineOf, shortKey } from "../../services/domain/sources/projection.ts"
import { table } from "../../services/domain/text/layout.ts"
import { clip, plural } from "../../services/domain/text/wording.ts"

const meanings: Record<Organization["state"], string> = {
  not_initialized: "this folder has no .awr/project.toml",
  source_unreadable: "a source cannot be read",
  needs_organization: "no open item has a confirmed goal, criteria and a next action",
  closed_without_completion: "nothing is open, but required work was not completed",
  completed: "all work is complete and verified",
  completed_under_policy: "all work is complete, some of it by confirmation",
  awaiting_verification: "nothing is open, but some completions are only declared",
  ready: "well-described work is free to start",
  blocked: "all well-described work is held up"
}

/** Waiting for other work is the plan at work. */
const isGap = (code: string) => code !== "dependency_not_completed"

/** Work goes on despite these, or the queues already show them. Any other code is trouble. */
const harmless = new Set([
  "goal_missing",
  "goal_unconfirmed",
  "goal_work_missing",
  "work_goal_missing",
  "work_goal_unresolved",
  "work_structure_incomplete",
  "plan_reference_unresolved",
  "completion_not_checked",
  "active_blocker",
  "completed_elsewhere"
])

const advice =
  "The list works as it is. Goals and criteria are optional: awr intake inspect shows where they would help."

/** The report's sample may hold no example of a kind that it counts. */
const withoutExample = (code: string, count: number) => {
  const blocked = new Map([
    ["missing_dependency", "an unknown dependency"],
    ["dependency_cycle", "a dependency cycle"],
    ["work_status_unmapped", "an unknown status"],
    ["active_blocker", "a blocker"]
  ]).get(code)
  return blocked
    ? `${plural(count, "item has", "items have")} ${blocked}: awr status --queue blocked`
    : `${plural(count, "case")} of ${code.replaceAll("_", " ")}`
}

const gapCodes = ({ gaps, gap_counts }: Organization) =>
  [...new Set([...gaps.map(({ code }) => code), ...Object.keys(gap_counts)])].filter(isGap)

/** One example of each kind. */
const gapTable = (report: Organization, codes: ReadonlyArray<string>) =>
  table(
    codes.map((code) => {
      const count = report.gap_counts[code] ?? 1
      const example = report.gaps.find((gap) => gap.code === code)
      if (!example) return ["", withoutExample(code, count)]
      const { target, detail, source_refs } = example
      const [source_ref] = source_refs
      const name = source_ref && target.includes(source_ref.path) ? "The goal" : shortKey(target)
      const said = `${name} ${clip(detail, 200)}${count > 1 ? ` (and ${count - 1} more)` : ""}`
      return [source_ref ? lineOf({ source_ref }) : "", said]
    })
  )

export const organizationSummary = ({ state }: Organization) => `Organization: ${state} (${meanings[state]})`

/** For everyday commands: what needs repair, or else a single line. */
export const organizationLines = (report: Organization): ReadonlyArray<string> => {
  const trouble = gapCodes(report).filter((code) => !harmless.has(code))
  if (trouble.length > 0) return ["Needs attention", ...gapTable(report, trouble)]
  return [report.state === "needs_organization" ? advice : organizationSummary(report)]
}

/** For someone who asked: the state, and every kind of gap. */
export const inspectionLines = (report: Organization): ReadonlyArray<string> => {
  const codes = gapCodes(report)
  const total = codes.reduce((sum, code) => sum + (report.gap_counts[code] ?? 0), 0)
  return [organizationSummary(report) + (total > 0 ? `, ${plural(total, "gap")}` : ""), ...gapTable(report, codes)]
}

const aboutDependencies = ["missing_dependency", "dependency_cycle", "active_blocker", "completed_elsewhere"]

/** The report's instructions, less those that only ordinary waiting brought in. */
export const repairSteps = (report: Organization): ReadonlyArray<string> => {
  const codes = gapCodes(report)
  const isDue = (id: string) => id !== "dependencies" || codes.some((code) => aboutDependencies.includes(code))
  return codes.length === 0 ? [] : report.actions.filter(({ id }) => isDue(id)).map(({ instruction }) => instruction)
}
