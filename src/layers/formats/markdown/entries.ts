// Decides which of a ledger's checkboxes, rows, headings and bullets are its work.
import * as Either from "effect/Either"
import { namesPlanning } from "../../../services/domain/intake/lists/list-names.ts"
import type { Diagnostic } from "../../../services/domain/sources/facts.ts"
import type { SourceText } from "../adapter.ts"
import type { ListEntry } from "./items/entry.ts"
import type { Outline, Part } from "./outline.ts"
import { bulletEntries } from "./shapes/bullets.ts"
import { headingTasks } from "./shapes/heading-tasks.ts"
import { readTable, skippedTable, type Table, type TableReading } from "./shapes/table.ts"
import { emojiBullets, isEmojiBullet } from "./skipped.ts"

interface Collected {
  readonly entries: ReadonlyArray<ListEntry>
  /** What has the form of work, but is a criterion or describes other work. */
  readonly passedOver: ReadonlyArray<ListEntry>
  /** The parts whose criteria belong to no one task. */
  readonly sharedCriteria: ReadonlyArray<Part>
  readonly warnings: ReadonlyArray<Diagnostic>
}

/** Beside a checklist, a table is work only if it has statuses and its rows are not about the checkboxes. */
const besideChecklist = (boxes: ReadonlyArray<ListEntry>) => {
  const names = new Set(
    boxes.flatMap(({ label, fields }) => [label ?? [], fields.title ?? [], fields.tags?.match(/US\d+/g) ?? []].flat())
  )
  const namesABox = (cell: string) =>
    names.has(cell) || (cell.match(/[A-Za-z]+-?\d[\w.]*\w|[A-Z]\d|\d+\.\d+/g) ?? []).some((word) => names.has(word))
  return (table: Table, reading: TableReading): TableReading => {
    const { entries, doubt } = reading
    if (boxes.length === 0 || doubt !== undefined || entries.length === 0) return reading
    const dependencies = new Set(entries.map(({ fields }) => fields.depends_on))
    const about = table.rows.filter(({ cells }) => cells.some((cell) => !dependencies.has(cell) && namesABox(cell)))
    const describes = about.length * 2 > entries.length || entries.every(({ fields }) => fields.status === undefined)
    const repair = "If it is work, give it a status column and rows of its own."
    return describes ? { ...reading, doubt: skippedTable(table, "it only describes the checklist", repair) } : reading
  }
}

/** Whether plain bullets stand in one list with ticked boxes, as where only finished work gets a box. */
const mixesBullets = ({ boxes, blocks }: Part) =>
  boxes.some(({ line, endLine }) =>
    blocks.some(
      (block) =>
        block.type === "item" && block.depth === 0 && (block.line === endLine + 1 || block.endLine === line - 1)
    )
  )

export const collectEntries = (
  { parts, absorbed, warnings }: Outline,
  source: SourceText,
  lines: ReadonlyArray<string>
): Either.Either<Collected, Diagnostic> =>
  Either.gen(function* () {
    const boxes = parts.flatMap((part) => part.boxes)
    const judge = parts.some(({ tables }) => tables.length > 0) ? besideChecklist(boxes) : undefined
    const readings = []
    for (const part of parts) {
      for (const table of part.tables) {
        const reading = yield* readTable(table, source.options)
        readings.push({ part, ...(judge?.(table, reading) ?? reading) })
      }
    }
    const rows = readings.flatMap(({ entries, doubt }) => (doubt ? [] : entries))
    const headed = headingTasks(parts, [...boxes, ...rows], source, lines)
    const free = parts.filter((part) => !headed.taken.has(part))
    const tables = readings.filter(({ part }) => !headed.taken.has(part))

    const plain = [...free.flatMap((part) => part.boxes), ...rows, ...headed.entries]
    const bulletsIn = (some: ReadonlyArray<Part>) => some.flatMap((part) => bulletEntries(part, source))
    // Bullets are work beside ticked boxes in their own list, or beside headings that they outnumber.
    const loose = plain.length === headed.entries.length ? bulletsIn(free) : []
    const isAllTicked = plain.every(({ box }) => box === "[x]")
    const besidePlain = loose.length > plain.length ? loose : isAllTicked ? bulletsIn(free.filter(mixesBullets)) : []
    const doubtfulRows = tables.flatMap(({ entries, doubt }) => (doubt ? entries : []))
    const areRowsTasks = doubtfulRows.some(({ fields, label }) => fields.status ?? fields.id ?? label)
    const criteria = free.flatMap((part) => part.criteria)
    // The weaker forms count only in a file that has no stronger one.
    const found =
      plain.length > 0
        ? [...plain, ...besidePlain]
        : ([areRowsTasks ? doubtfulRows : [], criteria, loose].find(({ length }) => length > 0) ?? doubtfulRows)
    // A to-do table that has no place for a status lists open work, as plain bullets do.
    const statesNoStatus = found === doubtfulRows && areRowsTasks && tables.every(({ hasStatus }) => !hasStatus)
    if (statesNoStatus && namesPlanning(source.path)) for (const { fields } of found) fields.status ??= "todo"

    const read = new Set(found)
    const readLines = new Set(found.map(({ line }) => line))
    const emojiLines = free.flatMap(({ blocks }) =>
      blocks.filter((block) => isEmojiBullet(block) && !readLines.has(block.line))
    )
    return {
      entries: found.toSorted((a, b) => a.line - b.line),
      passedOver: [
        ...absorbed,
        ...parts.flatMap((part) => [...part.boxes, ...part.criteria]),
        ...readings.flatMap(({ entries }) => entries)
      ].filter((entry) => !read.has(entry)),
      sharedCriteria: found === criteria ? [] : free.filter((part) => part.criteria.length > 0),
      warnings: [
        ...warnings,
        ...(emojiLines[0] ? [emojiBullets(emojiLines.length, emojiLines[0].line)] : []),
        ...tables.flatMap(({ doubt, warnings }) => (doubt && found !== doubtfulRows ? [doubt] : warnings))
      ]
    }
  })
