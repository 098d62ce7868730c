// Checks a packet's form and its safety gates. A pass says nothing about whether it is true, and permits nothing.
import { findCredentials } from "../secrets/screen.ts"
import { destructiveCommand } from "./danger.ts"
import {
  focusQuestion,
  hanIn,
  headerNames,
  languageOf,
  type PacketProblem,
  plannedLabel,
  type SectionName,
  sectionNames,
  tableColumns
} from "./packet.ts"
import {
  columnIn,
  fieldIn,
  type Packet,
  parsePacket,
  plannedActionIn,
  sectionIn,
  statementsIn,
  titleLines
} from "./parse.ts"

const confidences = ["CONFIRMED", "REPORTED", "INFERRED", "UNKNOWN"]

/** A value may be followed by a remark, as in `DONE (merged)`. */
const wordOf = (value = "") => /^\[?([A-Z][A-Z-]*[A-Z])(?![a-z])/.exec(value)?.[1] ?? ""

class Findings {
  readonly errors: Array<PacketProblem> = []
  readonly warnings: Array<PacketProblem> = []
  constructor(readonly packet: Packet) {}

  error(rule: string, line: number, message: string) {
    this.errors.push({ rule, line, message })
  }

  warn(rule: string, line: number, message: string) {
    this.warnings.push({ rule, line, message })
  }

  section(name: SectionName | "") {
    return sectionIn(this.packet, name)
  }

  /** A missing section has its own error, so its fields have none. */
  field(name: SectionName | "", label: string) {
    const section = this.section(name)
    const field = fieldIn(this.packet, name, label)
    if (section && !field?.value)
      this.error(
        "missing_field",
        field?.number ?? section.number,
        `${name || "The header"} needs "${label}:" with a value.`
      )
    return field?.value ? field : undefined
  }

  choice(name: SectionName, label: string, allowed: ReadonlyArray<string>) {
    const field = this.field(name, label)
    if (!field || allowed.includes(wordOf(field.value))) return field && { ...field, value: wordOf(field.value) }
    this.error("invalid_value", field.number, `${label} must be ${allowed.join(" or ")}.`)
    return undefined
  }
}

const checkOutline = (found: Findings) => {
  if (titleLines(found.packet).length === 0)
    found.error(
      "missing_title",
      statementsIn(found.packet, "")[0]?.number ?? 1,
      'It must open with "# Project Handoff: NAME".'
    )
  for (const label of headerNames) found.field("", label)
  let previous = 0
  for (const name of sectionNames) {
    const [section, again] = found.packet.sections.filter((it) => it.name === name)
    if (!section) found.error("missing_section", previous || 1, `The section "## ${name}" is missing.`)
    else if (again) found.error("repeated_section", again.number, `"## ${name}" appears twice.`)
    else if (section.lines.every(({ source }) => source.trim() === ""))
      found.error("empty_section", section.number, `"## ${name}" is empty.`)
    else if (section.number < previous)
      found.warn("section_order", section.number, `"## ${name}" is out of the usual order.`)
    previous = section?.number ?? previous
  }
}

const checkTable = (
  found: Findings,
  name: keyof typeof tableColumns,
  judged?: { column: string; allowed: ReadonlyArray<string> }
) => {
  const section = found.section(name)
  // These rows would otherwise go unchecked, and be missing from what `resume` shows.
  const stray = section?.lines.find(({ kind, text }) => kind === "prose" && text.trimStart().startsWith("|"))
  if (stray && judged) {
    const advice = "Put it directly under a header and a |---| line with as many columns as the header."
    return found.error("invalid_table", stray.number, `This row is in no table. ${advice}`)
  }
  // Only the roadmap must be a table. The others may say in a sentence that they have nothing to list.
  if (!section || (!section.header && name !== "Global plan")) return
  const { header, rows } = section
  if (tableColumns[name].some((column) => columnIn(section, column) === -1)) {
    return found.error(
      "invalid_table",
      header?.number ?? section.number,
      `${name} needs the columns ${tableColumns[name].join(", ")}.`
    )
  }
  if (name === "Global plan" && rows.length === 0)
    found.error("invalid_table", section.number, "The Global plan has no milestone.")
  for (const { number, cells } of judged ? rows : []) {
    if (judged && !judged.allowed.includes(wordOf(cells[columnIn(section, judged.column)]))) {
      found.error("invalid_value", number, `${judged.column} must be ${judged.allowed.join(" or ")}.`)
    }
  }
}

const checkClaims = (found: Findings) => {
  for (const { number, text } of statementsIn(found.packet, "Current state").filter(({ kind }) => kind === "bullet")) {
    const tag = /^ *[-*+]\s+[*`]*\[([A-Z-]+)\]/.exec(text)?.[1]
    if (tag === undefined) found.warn("untagged_claim", number, "This claim does not say how it is known.")
    else if (!confidences.includes(tag))
      found.error("invalid_value", number, `The tag must be ${confidences.join(" or ")}.`)
  }
  const risks = found.section("Risks and open questions")?.items ?? []
  const firstOptional = risks.findIndex(({ text }) => text.startsWith("**NON-BLOCKING"))
  const late = risks.find(({ text }, at) => firstOptional !== -1 && at > firstOptional && text.startsWith("**BLOCKER"))
  if (late) found.warn("blocker_order", late.number, "Blockers go before the other risks.")
}

/** English and Chinese are known. In any other language the packet's own required question is taken at its word. */
export const asksForFocus = (action: string, required = "") =>
  action.includes(focusQuestion.zh) ||
  /what(?: is|'s) the (?:next )?most important (?:next )?(?:work|thing|task)(?: to do)?(?: next)?\?/i.test(action) ||
  (/[?？]$/.test(required) && !/^[ -~]*$|^[\p{sc=Han}\p{P}]*$/u.test(required) && action.includes(required))

const checkGates = (found: Findings) => {
  const intent = found.choice("Migration gate", "Intent", ["NEW-TASK", "CHECKPOINT"])
  const consent = found.choice("Migration gate", "Status", ["USER-CONFIRMED", "NOT-REQUESTED"])
  const focus = found.choice("Focus confirmation", "Status", ["PENDING", "USER-CONFIRMED"])
  if (intent?.value === "NEW-TASK") {
    if (consent?.value === "NOT-REQUESTED")
      found.error("unconfirmed_migration", consent.number, "A new task needs the user's consent: USER-CONFIRMED.")
    if (focus?.value === "USER-CONFIRMED")
      found.error("premature_focus", focus.number, "The user chooses the focus in the new task, so it must be PENDING.")
  }
  if (focus?.value === "USER-CONFIRMED")
    for (const label of ["Focus", "Done condition"]) found.field("Focus confirmation", label)
  if (focus?.value === "PENDING") {
    found.field("Focus confirmation", "Candidate")
    const required = found.field("Focus confirmation", "Required question")
    const actions = found.section("Next actions")
    const first = actions?.items[0]
    if (actions && !asksForFocus(first?.text ?? "", required?.value)) {
      found.error(
        "focus_question",
        first?.number ?? actions.number,
        `While the focus is pending, the first action must ask: ${focusQuestion.en}`
      )
    }
  }

  found.field("Approval boundaries", "Sources")
  found.field("Approval boundaries", plannedLabel)
  const approval = found.choice("Approval boundaries", "Status", ["PENDING", "NOT-REQUIRED"])
  if (approval?.value === "NOT-REQUIRED" && plannedActionIn(found.packet))
    found.error("unapproved_action", approval.number, "A planned action that needs confirmation must be PENDING.")

  // Its code blocks and comments reach the new conversation too.
  for (const { number, source } of found.section("Bootstrap prompt")?.lines ?? []) {
    if (destructiveCommand.test(source.trimEnd()))
      found.error("destructive_prompt", number, "The bootstrap prompt must hold no destructive or publishing command.")
  }
}

const wordsIn = (text: string) => text.split(/\s+/).filter((word) => /[\p{L}\p{N}]/u.test(word)).length

export const validatePacket = (packet: Packet | string) => {
  const found = new Findings(typeof packet === "string" ? parsePacket(packet) : packet)
  const { text } = found.packet
  checkOutline(found)
  checkGates(found)
  checkTable(found, "Global plan", { column: "State", allowed: ["DONE", "ACTIVE", "DEFERRED", "BLOCKED"] })
  checkTable(found, "Evidence map", { column: "Status", allowed: confidences })
  checkTable(found, "Changes")
  checkClaims(found)
  for (const { line, signature } of findCredentials(text))
    found.error("credential", line, `This line holds a credential (${signature}). Remove it.`)

  const [size, unit, least, most] =
    languageOf(text) === "zh" ? [hanIn(text), "Chinese characters", 800, 2500] : [wordsIn(text), "words", 500, 1500]
  if (size < least || size > most)
    found.warn("length", 1, `It has ${size} ${unit}; ${least} to ${most} usually serve best.`)
  const byLine = (a: PacketProblem, b: PacketProblem) => a.line - b.line
  return { errors: found.errors.sort(byLine), warnings: found.warnings.sort(byLine) }
}
