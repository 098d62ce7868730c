// The form of a handoff packet: a title, a few header lines, and fixed sections of one statement to a line.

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

export const columns = {
  "Global plan": ["Milestone", "Outcome", "State", "Dependencies", "Evidence"],
  "Evidence map": ["Claim or artifact", "Status", "Evidence", "Observed"],
  Changes: ["File or external object", "Change", "State / provenance"]
} as const

export type Language = "en" | "zh"

export const focusQuestion = { en: "What is the most important work to do next?", zh: "接下来最重要的工作是什么？" }

export const hanIn = (text: string) => text.match(/\p{sc=Han}/gu)?.length ?? 0

export const languageOf = (text: string): Language =>
  hanIn(text) * 2 > (text.match(/[A-Za-z]{2,}/g)?.length ?? 0) ? "zh" : "en"

export interface Line {
  readonly number: number
  readonly text: string
  /** Inside a code fence, where nothing is structure. */
  readonly fenced: boolean
}

/** The one with an empty name holds what stands before the first heading. */
export interface Section {
  readonly name: string
  readonly number: number
  readonly lines: ReadonlyArray<Line>
}

export const readSections = (text: string): ReadonlyArray<Section> => {
  let lines: Array<Line> = []
  const sections = [{ name: "", number: 1, lines }]
  let fence: string | undefined
  text.split(/\r?\n/).forEach((line, at) => {
    const marker = /^ {0,3}(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1]
    const fenced = fence !== undefined || marker !== undefined
    if (marker) fence = fence === undefined ? marker : marker.startsWith(fence) ? undefined : fence
    const heading = fenced ? undefined : /^ {0,3}## +(.*?)[ #]*$/.exec(line)?.[1]
    if (!heading) return void lines.push({ number: at + 1, text: line.trimEnd(), fenced })
    const name = sectionNames.find((known) => known.toLowerCase() === heading.toLowerCase()) ?? heading
    sections.push({ name, number: at + 1, lines: (lines = []) })
  })
  return sections
}

export const sectionNamed = (sections: ReadonlyArray<Section>, name: SectionName | "") =>
  sections.find((it) => it.name === name)

export const statements = (section: Section | undefined) =>
  section?.lines.filter(({ text, fenced }) => !fenced && text !== "") ?? []

const bare = (text: string) => text.replace(/^[*`_\s]+|(?<![*`_\s])[*`_\s]+$/g, "")

/** A line that reads `Label: value`, with or without a bullet or bold type. */
export const asField = (text: string) => {
  const [, label, value = ""] = /^(?:[-*+] +)?\**([A-Za-z][A-Za-z -]{2,40})\**[:：](.*)$/.exec(text) ?? []
  return label === undefined ? undefined : { label: label.toLowerCase(), value: bare(value) }
}

export const fieldIn = (section: Section | undefined, label: string) =>
  statements(section).flatMap(({ number, text }) => {
    const field = asField(text)
    return field?.label === label.toLowerCase() ? { number, value: field.value } : []
  })[0]

export const plannedLabel = "Planned confirmation-required action"

/** The action that a packet says needs confirmation, if it names one. */
export const plannedActionIn = (sections: ReadonlyArray<Section>) => {
  const planned = fieldIn(sectionNamed(sections, "Approval boundaries"), plannedLabel)?.value
  return !planned || /^(none\b|nothing\b|no$|n\/a\b|[-—]$|无|暂无|没有)/i.test(planned) ? undefined : planned
}

/** The focus, if the packet says that the user has chosen one. */
export const confirmedFocusIn = (sections: ReadonlyArray<Section>) => {
  const field = (label: string) => fieldIn(sectionNamed(sections, "Focus confirmation"), label)?.value ?? ""
  return /^\[?USER-CONFIRMED/.test(field("Status"))
    ? { item: field("Focus"), done_condition: field("Done condition") }
    : undefined
}

const cellsOf = (text: string) =>
  text
    .trim()
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(/(?<!\\)\|/)
    .map(bare)

/** The header row and the body rows of a section's table. */
export const tableIn = (section: Section | undefined) => {
  const [header, ...rows] = statements(section)
    .filter(({ text }) => text.trimStart().startsWith("|") && !/^[\s|:-]+$/.test(text))
    .map(({ number, text }) => ({ number, cells: cellsOf(text) }))
  return { header, rows }
}

export const itemMark = /^\d+[.)] +/

/** The numbered items, each with its continuation lines. */
export const itemsIn = (section: Section | undefined) =>
  statements(section).reduce<ReadonlyArray<Pick<Line, "number" | "text">>>((items, { number, text }) => {
    const last = items.at(-1)
    if (itemMark.test(text)) return [...items, { number, text: text.replace(itemMark, "") }]
    return last ? [...items.slice(0, -1), { ...last, text: `${last.text} ${text.trim()}` }] : items
  }, [])
