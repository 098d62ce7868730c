// Walks a ledger's blocks, and sorts its checkboxes, bullets and tables under their headings.
import type { Diagnostic } from "../../../services/domain/sources/facts.ts"
import type { SourceOptions } from "../../../services/domain/sources/manifest.ts"
import { splitHeading } from "./documents/sections.ts"
import type { ListEntry } from "./items/entry.ts"
import { checklistEntry, detailReader, keepVersionsInTitles } from "./shapes/checklist.ts"
import type { Table } from "./shapes/table.ts"
import { explainsMark, hiddenWork, isLegendName, skippedCheckbox } from "./skipped.ts"
import type { Block, Heading, ListBlock } from "./syntax/blocks.ts"
import { isCriteriaName, nameOf } from "./syntax/text.ts"

/** A heading and what stands directly under it. The first part of a file has no heading. */
export interface Part {
  readonly heading: Heading | undefined
  /** Its own title last. */
  readonly headings: ReadonlyArray<string>
  readonly parent: Part | undefined
  readonly children: Array<Part>
  /** Everything but its checkboxes and what lies inside them. Of a table, only the first rows. */
  readonly blocks: Array<Block>
  readonly boxes: Array<ListEntry>
  /** The checkboxes under a criteria label. */
  readonly criteria: Array<ListEntry>
  readonly tables: Array<Table>
  endLine: number
}

export interface Outline {
  readonly parts: ReadonlyArray<Part>
  /** The checkboxes that have become the criteria of another checkbox. */
  readonly absorbed: ReadonlyArray<ListEntry>
  readonly warnings: ReadonlyArray<Diagnostic>
}

export const partsWithin = (part: Part): ReadonlyArray<Part> => [part, ...part.children.flatMap(partsWithin)]

const keptRows = 30

const newPart = (heading: Heading | undefined, parent: Part | undefined): Part => {
  const headings = [...(parent?.headings ?? []), ...(heading ? [splitHeading(heading).title] : [])]
  const endLine = heading?.endLine ?? 0
  const part = { heading, headings, parent, children: [], blocks: [], boxes: [], criteria: [], tables: [], endLine }
  parent?.children.push(part)
  return part
}

const endsInCriteriaLabel = (text: string) =>
  isCriteriaName(nameOf(text.slice(text.lastIndexOf("\n") + 1).slice(0, 60)))

export const readOutline = (blocks: Iterable<Block>, options: SourceOptions): Outline => {
  let part = newPart(undefined, undefined)
  const parts = [part]
  const absorbed: Array<ListEntry> = []
  const warnings: Array<Diagnostic> = []
  let open: Array<{ readonly entry: ListEntry; readonly depth: number } & ReturnType<typeof detailReader>> = []
  let siblings: Array<{ readonly entry: ListEntry; readonly text: string }> = []
  let inLegend = false
  let underCriteriaHeading = false
  /** The depth from which checkboxes are criteria, after a label that is no heading. */
  let criteriaDepth = Infinity

  const addBox = (block: ListBlock) => {
    const enclosing = open.at(-1)
    const entry = checklistEntry(block, part.headings, enclosing?.entry ?? null, part.boxes.at(-1) ?? null)
    if (enclosing?.owns(block)) {
      enclosing.add(block)
      enclosing.entry.endLine = block.endLine
      return absorbed.push(entry)
    }
    // A section called "5. Acceptance" may hold tasks, numbered like all the others.
    const isTask = /^(?:T-?\d|\d+\.\d)/.test(entry.label ?? "") && !block.text.startsWith("AC")
    if ((underCriteriaHeading || block.depth >= criteriaDepth) && !isTask) part.criteria.push(entry)
    else part.boxes.push(entry)
    siblings.push({ entry, text: block.text })
    return open.push({ entry, depth: block.depth, ...detailReader(entry, options) })
  }

  for (const block of blocks) {
    open = open.filter(({ depth }) => depth < block.depth)
    const enclosing = open.at(-1)
    const hidden = hiddenWork(block)
    if (hidden) warnings.push(hidden)
    if (block.depth === 0 && block.type !== "item") {
      inLegend = (block.type === "heading" || block.type === "paragraph") && isLegendName(block.text)
    }
    if (block.depth < criteriaDepth || (block.depth === criteriaDepth && block.type !== "item"))
      criteriaDepth = Infinity

    if (block.type === "heading" && block.depth === 0) {
      keepVersionsInTitles(siblings)
      siblings = []
      let parent: Part | undefined = part
      while ((parent?.heading?.level ?? 0) >= block.level) parent = parent?.parent
      parts.push((part = newPart(block, parent)))
      underCriteriaHeading = part.headings.some((title) => isCriteriaName(nameOf(title)))
    } else if (block.type === "row") {
      if (block.header) part.tables.push({ header: block, rows: [], headings: part.headings })
      else part.tables.at(-1)?.rows.push(block)
      if ((part.tables.at(-1)?.rows.length ?? 0) <= keptRows) part.blocks.push(block)
    } else if (block.type === "item" && block.box !== null) {
      // Work may follow a legend without a heading in between.
      inLegend &&= explainsMark(block.text)
      if (block.text !== "" && !inLegend) addBox(block)
      else warnings.push(skippedCheckbox(inLegend ? "is part of a legend" : "has no title", block.line))
    } else if (enclosing) {
      enclosing.entry.endLine = block.endLine
      if (block.type === "item" || block.type === "paragraph") enclosing.add(block)
      else if (block.type === "html") enclosing.entry.comments.push(block.text)
    } else {
      part.blocks.push(block)
      if ((block.type === "paragraph" || block.type === "item") && endsInCriteriaLabel(block.text)) {
        criteriaDepth = block.depth + (block.type === "item" ? 1 : 0)
      }
    }
    part.endLine = block.endLine
  }
  keepVersionsInTitles(siblings)
  return { parts, absorbed, warnings }
}
