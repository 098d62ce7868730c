// Walks a ledger's blocks and collects its rows and checkboxes.
import * as Either from "effect/Either"
import type { Diagnostic } from "../../../services/domain/facts.ts"
import type { SourceOptions } from "../../../services/domain/manifest.ts"
import type { Block, Heading, Row } from "./blocks.ts"
import { checklistEntry, detailReader } from "./checklist.ts"
import type { Entry } from "./entry.ts"
import { splitHeading } from "./sections.ts"
import { emojiBullets, explainsMark, hiddenWork, isEmojiBullet, isLegendName, skippedCheckbox } from "./skipped.ts"
import { readTable, type Table, type TableReading } from "./table.ts"

interface OpenCheckbox {
  readonly entry: Entry
  readonly depth: number
  readonly addDetail: ReturnType<typeof detailReader>
}

interface Collected {
  readonly entries: ReadonlyArray<Entry>
  readonly warnings: ReadonlyArray<Diagnostic>
}

const walk = (blocks: Iterable<Block>, options: SourceOptions) => {
  const tables: Array<Table> = []
  const entries: Array<Entry> = []
  const warnings: Array<Diagnostic> = []
  const emojiLines: Array<number> = []
  let outline: ReadonlyArray<Heading> = []
  let headings: ReadonlyArray<string> = []
  let open: Array<OpenCheckbox> = []
  let inLegend = false

  const addRow = (row: Row) =>
    row.header ? tables.push({ header: row, rows: [], headings }) : tables.at(-1)?.rows.push(row)

  for (const block of blocks) {
    open = open.filter(({ depth }) => depth < block.depth)
    const enclosing = open.at(-1)
    const hidden = hiddenWork(block)
    if (hidden) warnings.push(hidden)
    if (block.depth === 0 && block.type !== "item") {
      inLegend = (block.type === "heading" || block.type === "paragraph") && isLegendName(block.text)
    }
    if (block.type === "row") addRow(block)
    else if (block.type === "heading" && block.depth === 0) {
      outline = [...outline.filter(({ level }) => level < block.level), block]
      headings = outline.map((heading) => splitHeading(heading).title)
    } else if (block.type === "item" && block.box !== null) {
      // Work may follow a legend without a heading in between.
      inLegend &&= explainsMark(block.text)
      if (block.text === "" || inLegend) {
        warnings.push(skippedCheckbox(inLegend ? "is part of a legend" : "has no title", block.line))
        continue
      }
      const entry = checklistEntry(block, headings, enclosing?.entry ?? null, entries.at(-1) ?? null)
      entries.push(entry)
      open.push({ entry, depth: block.depth, addDetail: detailReader(entry, options) })
    } else if (enclosing) {
      enclosing.entry.endLine = block.endLine
      if (block.type === "item" || block.type === "paragraph") enclosing.addDetail(block)
      else if (block.type === "html") enclosing.entry.comments.push(block.text)
    } else if (isEmojiBullet(block)) emojiLines.push(block.line)
  }
  if (emojiLines[0] !== undefined) warnings.push(emojiBullets(emojiLines.length, emojiLines[0]))
  return { tables, checklist: { entries, warnings } }
}

export const collectEntries = (
  blocks: Iterable<Block>,
  options: SourceOptions
): Either.Either<Collected, Diagnostic> => {
  const { tables, checklist } = walk(blocks, options)
  return Either.map(Either.all(tables.map((table) => readTable(table, options))), (tableReadings) => {
    const readings: ReadonlyArray<TableReading> = [checklist, ...tableReadings]
    const hasPlainWork = readings.some(({ entries, doubt }) => doubt === undefined && entries.length > 0)
    const counted = readings.map((reading) =>
      reading.doubt && hasPlainWork ? { entries: [], warnings: [reading.doubt] } : reading
    )
    return {
      entries: counted.flatMap(({ entries }) => entries).sort((a, b) => a.line - b.line),
      warnings: counted.flatMap(({ warnings }) => warnings)
    }
  })
}
