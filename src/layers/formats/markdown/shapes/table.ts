// The rows of one table as entries.
import * as Either from "effect/Either"
import type { Diagnostic } from "../../../../services/domain/sources/facts.ts"
import type { SourceOptions } from "../../../../services/domain/sources/manifest.ts"
import { readStatus } from "../../../../services/domain/sources/vocabulary.ts"
import { addToSummary, type ListEntry, type StatedFields } from "../items/entry.ts"
import { isOptional, leadingMark, statusNamed, statusUnder } from "../items/titles.ts"
import { isLegendName } from "../skipped.ts"
import type { Row } from "../syntax/blocks.ts"
import { isBlank, nameOf, oneLine, withoutCodeMarks } from "../syntax/text.ts"
import { type Columns, readColumns } from "./columns.ts"

export interface Table {
  readonly header: Row
  readonly rows: Array<Row>
  readonly headings: ReadonlyArray<string>
}

export interface TableReading {
  readonly entries: ReadonlyArray<ListEntry>
  readonly warnings: ReadonlyArray<Diagnostic>
  /** Set when the entries count only in a file without other work: the warning to give in their place. */
  readonly doubt?: Diagnostic
  readonly hasStatus?: boolean
}

export const skippedTable = ({ header }: Table, reason: string, repair: string): Diagnostic => ({
  rule: "table_skipped",
  message: `The table "${header.cells.join(" | ")}" was not read as work: ${reason}.`,
  repair,
  line: header.line
})

const isLog = ({ header, headings }: Table) =>
  /^(?:date|time|timestamp|when|日期|时间)$/.test(nameOf(header.cells[0] ?? "")) &&
  /\b(?:log|changelog|history|event)\b|日志|记录|历史/.test(nameOf([headings.at(-1), ...header.cells].join(" ")))

const idOf = (cell: string) =>
  oneLine(withoutCodeMarks(cell))
    .replace(/^~~(.+)~~$/, "$1")
    .replace(/^#(?=\d)/, "")

const longStatus = 30

const rowEntry = (row: Row, { header, headings }: Table, columns: Columns): ListEntry => {
  const fields: StatedFields = {}
  const unread = new Set(row.cells.keys())
  for (const [field, column] of columns.fields) {
    const cell = row.cells[column] ?? ""
    if (field === "title" || field === "status" ? /[^-–—]/.test(cell) : !isBlank(cell)) fields[field] = cell
    // A status of some length is also a report on the work.
    if (field !== "status" || cell.length <= longStatus) unread.delete(column)
  }
  // A tick before the ID or the title changes as the work goes on, and the key must not change with it.
  const withoutMark = (cell: string) => {
    const [prefix = "", mark = ""] = leadingMark.exec(cell) ?? []
    if (mark === "" || readStatus(mark) === "unknown") return cell
    if (!columns.fields.has("status")) fields.status = mark
    return cell.slice(prefix.length)
  }
  const written = fields.id
  if (written !== undefined) fields.id = idOf(withoutMark(written))
  if (fields.title !== undefined) fields.title = withoutMark(fields.title)
  const number = row.cells[columns.label ?? -1] ?? ""
  const label = isBlank(number) ? null : idOf(withoutMark(number))
  if (fields.status !== undefined) fields.title ??= fields.id ?? label ?? undefined
  if (isOptional(fields.title ?? "")) fields.tags = [fields.tags ?? [], "optional"].flat().join(",")
  for (const column of unread) {
    const cell = row.cells[column] ?? ""
    if (column !== columns.label && !isBlank(cell))
      addToSummary(fields, [header.cells[column] || [], cell].flat().join(": "))
  }
  return {
    line: row.line,
    endLine: row.endLine,
    fields,
    label,
    box: null,
    headings,
    parent: null,
    comments: [...row.comments],
    former: written && idOf(written) !== fields.id ? { label: idOf(written), title: fields.title ?? "" } : undefined
  }
}

const readRows = (table: Table, columns: Columns): TableReading => {
  const entries: Array<ListEntry> = []
  const warnings: Array<Diagnostic> = []
  const width = table.header.cells.length
  for (const row of table.rows) {
    const { line, cells } = row
    if (cells.every((cell) => /^[-–—:\s]*$/.test(cell))) continue
    const entry = rowEntry(row, table, columns)
    const repeatsHeader = table.header.cells.every((cell, at) => cell === cells[at])
    const isTotal =
      /^(?:totals?|合计|总计)$/.test(nameOf(cells[0]?.slice(0, 12) ?? "")) &&
      readStatus(entry.fields.status ?? "") === "unknown"
    if (entry.fields.title === undefined || (row.divider && width > 1) || repeatsHeader || isTotal) {
      const message = "This row was not read as work: it has no title, or is a subheading or a total."
      warnings.push({ rule: "row_skipped", message, repair: "If it is work, give it a title and a status.", line })
      continue
    }
    if (cells.slice(width).some((cell) => cell !== "")) {
      const message = `This row has ${cells.length} cells under ${width} columns, so its values may be misplaced.`
      warnings.push({
        rule: "row_too_wide",
        message,
        repair: "Write a | inside a cell as \\|, in code spans too.",
        line
      })
    }
    entries.push(entry)
  }
  if (!columns.fields.has("status")) {
    // The heading may give the status. Where only finished rows are marked, the others are open.
    const marks = entries.flatMap(({ fields }) => fields.status ?? [])
    const onlyTicks = marks.length > 0 && marks.every((mark) => readStatus(mark) === "completed")
    const headed = statusUnder(table.headings.slice(-1))
    const unstated = onlyTicks && (headed === undefined || readStatus(headed) === "completed") ? "todo" : headed
    for (const { fields } of unstated === undefined ? [] : entries) fields.status ??= unstated
  }
  return { entries, warnings }
}

export const readTable = (table: Table, options: SourceOptions): Either.Either<TableReading, Diagnostic> =>
  Either.map(readColumns(table.header, table.rows, options), (columns): TableReading => {
    const skip = (reason: string, repair: string) => ({ entries: [], warnings: [skippedTable(table, reason, repair)] })
    const nameColumn = (field: string) => `If it is work, name its ${field} column: --field-map "${field}=COLUMN".`
    if (columns.verdict === "unrelated" || table.rows.length === 0) return { entries: [], warnings: [] }
    if (isLegendName(table.headings.at(-1) ?? "") || isLog(table)) {
      return skip(
        "it looks like a legend or a log",
        "If it is work, put it under another heading, with its title first."
      )
    }
    if (columns.verdict === "untitled") {
      const lacking = columns.fields.has("status") ? "title" : "status"
      return skip(`no ${lacking} column was recognized`, nameColumn(lacking))
    }
    const reading = readRows(table, columns)
    const isUnderStatus =
      columns.fields.has("id") && !columns.fields.has("status") && statusNamed(table.headings.at(-1) ?? "")
    if (columns.verdict === "work" || isUnderStatus) return reading
    const doubt = columns.fields.has("status")
      ? skippedTable(table, "it looks like an overview of the other work", nameColumn("title"))
      : skippedTable(table, "it has no status column", nameColumn("status"))
    return { ...reading, doubt, hasStatus: columns.fields.has("status") }
  })
