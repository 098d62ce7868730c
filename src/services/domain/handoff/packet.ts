// The form of a handoff packet: a title, a few header lines, and fixed sections of one statement to a line.
import * as Schema from "effect/Schema"
import { RuleViolation } from "../errors.ts"
import { plural } from "../text/wording.ts"

export const sectionNames = [
  "Migration gate",
  "Objective",
  "Global plan",
  "Focus confirmation",
  "Constraints",
  "Approval boundaries",
  "Current state",
  "Decisions",
  "Evidence map",
  "Changes",
  "Validation",
  "Risks and open questions",
  "Next actions",
  "Bootstrap prompt"
] as const
export type SectionName = (typeof sectionNames)[number]

/** AWR's own lines, by section. The empty name is the header's. */
export type Draft = Readonly<Record<SectionName | "", ReadonlyArray<string>>>

export const headerNames = ["Generated", "Workspace", "Previous task", "Previous task title", "Revision"] as const

export const plannedLabel = "Planned confirmation-required action"

export const tableColumns = {
  "Global plan": ["Milestone", "Outcome", "State", "Dependencies", "Evidence"],
  "Evidence map": ["Claim or artifact", "Status", "Evidence", "Observed"],
  Changes: ["File or external object", "Change", "State / provenance"]
} as const

export type Language = "en" | "zh"

export const focusQuestion = { en: "What is the most important work to do next?", zh: "接下来最重要的工作是什么？" }

export const hanIn = (text: string) => text.match(/\p{sc=Han}/gu)?.length ?? 0

export const languageOf = (text: string): Language =>
  hanIn(text) * 2 > (text.match(/[A-Za-z]{2,}/g)?.length ?? 0) ? "zh" : "en"

export const PacketProblem = Schema.Struct({ rule: Schema.String, line: Schema.Number, message: Schema.String })
export type PacketProblem = typeof PacketProblem.Type

export const invalidPacket = ({
  errors
}: {
  readonly errors: ReadonlyArray<PacketProblem>
}): RuleViolation | undefined =>
  errors[0] &&
  new RuleViolation({
    message: `The packet has ${plural(errors.length, "error")}. Line ${errors[0].line}: ${errors[0].message}`,
    hint: "Correct it, then: awr handoff validate FILE",
    details: { errors }
  })
