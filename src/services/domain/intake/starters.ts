// The sources that `init` generates for a project that lacks them. They invent no intent and claim no progress.
import { limits } from "../limits.ts"

export const intakeGoalAnchor = "intake-goal"

const titleLength = 200

const escapeMarkdown = (text: string) => text.replace(/[\\`*_[\]<>&~#{}]/g, "\\$&")

/** A goal that the user stated is active. Any other is a draft until someone confirms it. */
export const goalsMarkdown = (goal: string | undefined) => {
  if (goal === undefined) {
    return (
      `# State what this project is for {#${intakeGoalAnchor} status=draft}\n\n` +
      "No goal has been stated yet. Replace this heading and text with the goal and its source, then set status=active.\n"
    )
  }
  const lines = goal.trim().split(/\r\n|[\r\n]/)
  const firstLine = (lines[0] ?? "").replace(/\s+/g, " ").trim()
  // No escape keeps braces like these from being read as the heading's attributes, so the title stops before them.
  const start = [...firstLine.replace(/\{\s*(#|\w+\s*=).*/s, "")].slice(0, titleLength).join("")
  const title = start === firstLine ? start : `${start.trimEnd()}…`
  const whole = lines.length === 1 && start === firstLine
  // Indented, nothing in the user's text can start a heading or a fence.
  const body = whole ? "." : `:\n\n${lines.map((line) => `    ${line}`.trimEnd()).join("\n")}`
  return `# ${escapeMarkdown(title)} {#${intakeGoalAnchor} status=active}\n\nStated by the user at setup${body}\n`
}

export interface PlanHeading {
  readonly title: string
  readonly path: string
}

export const mostReviewTasks = limits.sample

const intakeKey = (number: number) => `INTAKE-${String(number).padStart(3, "0")}`

/** One item that organizes the project, then one review for each heading of its plan. */
export const starterLedger = (goal: string | undefined, headings: ReadonlyArray<PlanHeading>) => {
  const item = (number: number, title: string, status: string) => ({
    id: intakeKey(number),
    title,
    kind: "intake",
    status,
    ...(goal !== undefined && { goal })
  })
  return {
    work_items: [
      {
        ...item(1, "Organize the project's goals and work", "ready"),
        acceptance: [
          "The goal is stated with its source, or marked as needing confirmation",
          "Each next piece of work is in this ledger with a goal, acceptance criteria and a next action"
        ],
        next_action: "Compare the user's request with the documents and code, then follow awr intake inspect"
      },
      ...headings.slice(0, mostReviewTasks).map(({ title, path }, at) => ({
        ...item(at + 2, `Review plan section: ${title}`, "planned"),
        depends_on: [intakeKey(1)],
        acceptance: ["What remains of this section, if anything, is in this ledger as work"],
        next_action: `Compare "${title}" in ${path} with the implementation`
      }))
    ]
  }
}
