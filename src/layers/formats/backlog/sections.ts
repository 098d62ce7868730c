// The sections of a Backlog.md task. Newer files enclose one in comments, so that it may hold headings.
import { fencedLines } from "../markdown/syntax/fences.ts"

export interface Section {
  readonly heading: string
  readonly marker: string
}

export const description: Section = { heading: "Description", marker: "SECTION:DESCRIPTION" }
export const criteria: Section = { heading: "Acceptance Criteria", marker: "AC" }
export const definitionOfDone: Section = { heading: "Definition of Done", marker: "DOD" }

const markerLine = ({ marker }: Section, edge: "BEGIN" | "END") => `<!-- ${marker}:${edge} -->`

/** The lines of the section's content, from `start` up to `end`. An older file has only the heading to go by. */
export const findSection = (lines: ReadonlyArray<string>, section: Section) => {
  const fenced = fencedLines(lines)
  const find = (test: (line: string) => boolean, after = -1) =>
    lines.findIndex((line, at) => at > after && !fenced[at] && test(line))
  const begin = find((line) => line.trim() === markerLine(section, "BEGIN"))
  const end = find((line) => line.trim() === markerLine(section, "END"))
  if (begin >= 0 && end > begin) return { start: begin + 1, end, isMarked: true }
  const heading = find((line) => line.toLowerCase().startsWith(`## ${section.heading.toLowerCase()}`))
  const next = find((line) => line.startsWith("## "), heading)
  return heading < 0 ? undefined : { start: heading + 1, end: next < 0 ? lines.length : next, isMarked: false }
}

export const enclosed = (section: Section, content: ReadonlyArray<string>) => [
  markerLine(section, "BEGIN"),
  ...content,
  markerLine(section, "END")
]

/** With the blank line before it, or nothing if it has no content. */
export const renderSection = (section: Section, content: ReadonlyArray<string>): ReadonlyArray<string> =>
  content.length === 0
    ? []
    : ["", `## ${section.heading}`, ...(section === description ? [""] : []), ...enclosed(section, content)]
