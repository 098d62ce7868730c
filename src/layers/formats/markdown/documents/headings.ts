// Each heading as a goal or a plan.
import * as Either from "effect/Either"
import { noFacts } from "../../../../services/domain/sources/facts.ts"
import type { Adapter } from "../../adapter.ts"
import type { Block } from "../syntax/blocks.ts"
import { refusingDeepNesting } from "../syntax/pieces.ts"
import { isCriteriaName, labelledText, nameOf, oneLine } from "../syntax/text.ts"
import { readSections, type Section, unknownAttributes } from "./sections.ts"

const itemTexts = (blocks: ReadonlyArray<Block>) =>
  blocks.flatMap((block) => (block.type === "item" ? oneLine(block.text) : []))

/** The items of the list that `blocks` begin with. A deeper item is a criterion too, so that none is lost. */
const leadingList = (blocks: ReadonlyArray<Block>, depth: number) => {
  const end = blocks.findIndex((block) => block.depth < depth || (block.depth === depth && block.type !== "item"))
  return itemTexts(blocks.slice(0, end < 0 ? undefined : end))
}

export const labelledCriteria = (blocks: ReadonlyArray<Block>) =>
  blocks.flatMap((block, at) => {
    if (block.type !== "paragraph" && block.type !== "item") return []
    const lines = block.text.split("\n").map((line) => labelledText(line) ?? { name: nameOf(line), value: "" })
    const label = lines.findIndex(({ name }) => isCriteriaName(name))
    if (label < 0) return []
    const inline = oneLine([lines[label]?.value, ...block.text.split("\n").slice(label + 1)].join(" "))
    return inline === "" ? leadingList(blocks.slice(at + 1), block.depth + (block.type === "item" ? 1 : 0)) : [inline]
  })

const subsectionCriteria = (sections: ReadonlyArray<Section>, at: number) => {
  const level = sections[at]?.heading?.level ?? Infinity
  for (let next = at + 1; (sections[next]?.heading?.level ?? 0) > level; next++) {
    const section = sections[next]
    if (section?.heading?.level === level + 1 && isCriteriaName(nameOf(section.named.title))) {
      return itemTexts(section.blocks)
    }
  }
  return []
}

const criteriaOf = ({ blocks }: Section, at: number, sections: ReadonlyArray<Section>) => {
  const checkboxes = blocks.flatMap((block) => (block.type === "item" && block.box !== null ? oneLine(block.text) : []))
  const found = [labelledCriteria(blocks), subsectionCriteria(sections, at), checkboxes].find((list) => list.length > 0)
  return [...new Set(found)].filter((criterion) => criterion !== "")
}

export const readHeadings: Adapter = refusingDeepNesting((source) =>
  Either.map(readSections(source), (sections) => {
    const warnings = unknownAttributes(sections, ["status", "priority", "kind"])
    const setting = ({ attributes }: Section, name: "status" | "priority" | "kind") =>
      attributes.get(name) ?? source.options[name] ?? null
    const shared = (section: Section) => ({
      ...section.named,
      status: setting(section, "status"),
      summary: section.body || null
    })
    if (source.domain === "goal") {
      const goals = sections.map((section, at) => ({
        ...shared(section),
        priority: setting(section, "priority"),
        success_criteria: criteriaOf(section, at, sections)
      }))
      return { ...noFacts, goals, warnings }
    }
    const plans = sections.map((section, at) => ({
      ...shared(section),
      kind: setting(section, "kind"),
      acceptance: criteriaOf(section, at, sections)
    }))
    return { ...noFacts, plans, warnings }
  })
)
