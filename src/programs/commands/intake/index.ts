import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { branch, sourceShaField } from "../../../services/domain/fields.ts"
import { Organization, uninitializedReport } from "../../../services/domain/organization/report.ts"
import { lines, next, numbered, section, table } from "../../../services/domain/text/layout.ts"
import { reportOn } from "../../core/project/organization.ts"
import { queryFields, queryResult, takeSnapshot, unreadableSource } from "../../core/project/snapshot.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { inspectionLines, repairSteps } from "../../views/organization.ts"
import { intakeReview } from "./review.ts"

const goalsShown = 10

const inspect = defineOperation({
  name: "intake inspect",
  description: "Check whether the sources say enough to work from, and what to repair first",
  cli: { example: "awr intake inspect" },
  input: Schema.Struct({ branch, source_sha: sourceShaField }),
  output: Schema.Union(
    Schema.Struct({ ...queryFields, organization: Organization }),
    Schema.Struct({ ok: Schema.Literal(false), organization: Organization })
  ),
  handler: (input) =>
    takeSnapshot().pipe(
      Effect.flatMap((snapshot) =>
        Effect.map(reportOn(snapshot, input), (organization) => ({ ...queryResult(snapshot), organization }))
      ),
      Effect.catchTag("NotInitialized", () => Effect.succeed({ ok: false as const, organization: uninitializedReport }))
    ),
  render: ({ organization: report }) =>
    lines(
      inspectionLines(report),
      section(
        `Goals (${report.goal_total})`,
        table(report.goals.slice(0, goalsShown).map(({ key, status, title }) => [key, status ?? "no status", title]))
      ),
      section("To do, in order", numbered(repairSteps(report))),
      next(
        report.state === "not_initialized" ? "awr init" : report.business_execution_ready ? "awr start" : "awr ready"
      )
    ),
  failure: (output) => ("source_issues" in output ? unreadableSource(output) : undefined)
})

export const operations = [inspect, intakeReview]
