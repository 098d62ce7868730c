import { type Draft, readSections, type SectionName, sectionNamed } from "./packet.ts"
import { markOf, marksIn } from "./stamp.ts"

const mayDrift: ReadonlyArray<SectionName> = [
  "Objective",
  "Global plan",
  "Constraints",
  "Current state",
  "Decisions",
  "Changes",
  "Validation",
  "Risks and open questions"
]

/** What AWR would say now that it did not say then, and the reverse. */
export const driftOf = (draft: Draft, packet: string) => {
  const sections = readSections(packet)
  const stamped = marksIn(packet)
  return mayDrift.flatMap((section) => {
    const present = new Set(draft[section].map((text) => markOf(section, text)))
    const lines = sectionNamed(sections, section)?.lines.map(({ text }) => text) ?? []
    const was = lines.filter((text) => stamped.has(markOf(section, text)) && !present.has(markOf(section, text)))
    const now = draft[section].filter((text) => !stamped.has(markOf(section, text)))
    return was.length + now.length > 0 ? [{ section, was, now }] : []
  })
}
