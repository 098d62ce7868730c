// Rewrites a list that has one criterion a line. A criterion that stays keeps its line, and so its tick.
import { oneLine } from "./markdown/syntax/text.ts"

const leadOf = (line: string) => /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[.\]\s+)?(?:#\d+\s+)?/.exec(line)?.[0] ?? ""

const renumbered = (line: string, number: number) => {
  const lead = leadOf(line)
  return lead.replace(/\d+/g, String(number)) + line.slice(lead.length)
}

export interface CriteriaStyle {
  /** The criterion that a line states, if any. */
  readonly says: (line: string, at: number) => string | undefined
  /** What stands before the first criterion of an empty list. */
  readonly lead: string
  readonly spell?: (text: string) => string
}

export const rewriteCriteria = (
  lines: ReadonlyArray<string>,
  criteria: ReadonlyArray<string>,
  { says, lead, spell = oneLine }: CriteriaStyle
): ReadonlyArray<string> => {
  const slots = lines.flatMap((line, at) => {
    const text = says(line, at)
    return text === undefined ? [] : [{ at, line, text: oneLine(text) }]
  })
  const usualLead = slots[0] ? leadOf(slots[0].line).replace(/\[.\]/, "[ ]") : lead
  const unused = [...slots]
  const wanted = criteria.map((criterion, at) => {
    const index = unused.findIndex(({ text }) => text === oneLine(criterion))
    const [kept] = index < 0 ? [] : unused.splice(index, 1)
    if (kept) return kept === slots[at] ? kept.line : renumbered(kept.line, at + 1)
    const text = spell(criterion)
    // Text that starts like a list item needs a lead of its own, or that start is lost.
    return renumbered(usualLead === "" && /^#|^[-*+\d[]/.test(text) ? "- [ ] " : usualLead, at + 1) + text
  })
  const end = (slots.at(-1)?.at ?? lines.findLastIndex((line) => line.trim() !== "")) + 1
  const rewritten = lines.slice(0, end).flatMap((line, at) => {
    const slot = slots.findIndex((it) => it.at === at)
    return slot < 0 ? line : (wanted[slot] ?? [])
  })
  return [...rewritten, ...wanted.slice(slots.length), ...lines.slice(end)]
}
