// Writes a packet, keeping what an agent or a person added to its last version.
import {
  asField,
  type Draft,
  itemMark,
  type Line,
  readSections,
  type Section,
  type SectionName,
  sectionNamed,
  sectionNames
} from "./packet.ts"
import { isStamped, markOf, marksIn, stampOf } from "./stamp.ts"

/** Sections that consist of fields, where an added line with the same label replaces AWR's. */
const ofFields: ReadonlyArray<string> = ["", "Focus confirmation", "Approval boundaries"]
const alwaysCurrent = ["generated", "workspace", "revision"]

type Additions = Partial<Record<SectionName | "", ReadonlyArray<string>>>

const withoutOuterBlanks = (lines: ReadonlyArray<string>) =>
  lines
    .join("\n")
    .replace(/^\n+|\n+$/g, "")
    .split("\n")
    .filter((_, at, all) => all.length > 1 || all[at] !== "")

const theirLines = (section: Section | undefined, ours: ReadonlySet<string>) => {
  const isTheirs = ({ text, fenced }: Line) =>
    fenced || text === "" || !(ours.has(markOf(section?.name ?? "", text)) || isStamped(text))
  return withoutOuterBlanks(section?.lines.filter(isTheirs).map(({ text }) => text) ?? [])
}

/** Numbers the items anew, each with its continuation lines. Blockers go first. */
const renumbered = (lines: ReadonlyArray<string>) => {
  const items = lines.join("\n").split(/\n(?=\d+[.)] )/)
  const isBlocker = (item: string) => Number(item.replace(itemMark, "").startsWith("**BLOCKER"))
  return items.sort((a, b) => isBlocker(b) - isBlocker(a)).map((item, at) => item.replace(itemMark, `${at + 1}. `))
}

const mergeSection = (name: string, ours: ReadonlyArray<string>, added: ReadonlyArray<string>) => {
  const labelOf = (text: string) => (ofFields.includes(name) ? asField(text)?.label : undefined)
  const marks = new Set(ours.map((text) => markOf(name, text)))
  const theirs = added.filter(
    (text) =>
      text === "" ||
      !(
        marks.has(markOf(name, text)) ||
        text.startsWith("# Project Handoff") ||
        alwaysCurrent.includes(labelOf(text) ?? "")
      )
  )
  const replacement = (text: string) =>
    labelOf(text) === undefined ? undefined : theirs.findLast((other) => labelOf(other) === labelOf(text))
  const rest = withoutOuterBlanks(
    theirs.filter((text) => labelOf(text) === undefined || !ours.some((other) => labelOf(other) === labelOf(text)))
  )
  const isListed = (text = "") => /^([-*+|]|\d+[.)]|\s)/.test(text)
  const gap = rest.length > 0 && !(isListed(rest[0]) && isListed(ours.at(-1))) ? [""] : []
  const lines = [...ours.map((text) => replacement(text) ?? text), ...gap, ...rest]
  return itemMark.test(ours[0] ?? "") ? renumbered(lines) : lines
}

/** The sections in `reset` keep nothing. Consent is always among them, since it is never carried forward. */
export const renderPacket = (
  draft: Draft,
  additions: Additions,
  previous = "",
  reset: ReadonlyArray<SectionName> = []
) => {
  const sections = readSections(previous)
  const stamped = marksIn(previous)
  const names = ["", ...sectionNames] as const
  const written = names.map((name) => {
    const kept =
      name === "Migration gate" || reset.some((it) => it === name)
        ? []
        : theirLines(sectionNamed(sections, name), stamped)
    const added = (additions[name] ?? []).filter((text) => !kept.includes(text))
    return [...(name ? [`## ${name}`, ""] : []), ...mergeSection(name, draft[name], [...kept, ...added])].join("\n")
  })
  const foreign = sections
    .filter(({ name }) => !names.some((known) => known === name))
    .map((section) => [`## ${section.name}`, "", ...theirLines(section, stamped)].join("\n"))
  return `${[...written.slice(0, -1), ...foreign, ...written.slice(-1), stampOf(draft)].join("\n\n")}\n`
}
