import type { Organization } from "../../../services/domain/organization.ts"
import { lineOf, shortKey } from "../../../services/domain/projection.ts"
import { clip, plural } from "../../../services/domain/wording.ts"
import { table } from "../text.ts"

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

export const organizationSummary = (report: Organization) =>
  `Organization: ${report.state} (${meanings[report.state]})${report.gap_total > 0 ? `, ${plural(report.gap_total, "gap")}` : ""}`

/** The state, and one example of each kind of gap. */
export const organizationLines = (report: Organization) => {
  const examples = report.gaps.filter(({ code }, at) => report.gaps.findIndex((gap) => gap.code === code) === at)
  return [
    organizationSummary(report),
    ...table(
      examples.map(({ code, target, detail, source_refs: [source_ref] }) => {
        const others = (report.gap_counts[code] ?? 1) - 1
        const name = source_ref && target.includes(source_ref.path) ? "The goal" : shortKey(target)
        const said = `${name} ${clip(detail, 200)}${others > 0 ? ` (and ${others} more)` : ""}`
        return [source_ref ? lineOf({ source_ref }) : "", said]
      })
    )
  ]
}
