// The cells of a table's row, and the padding that keeps its columns aligned.
import { widthOf } from "../../../../../services/domain/text/width.ts"
import type { LineEditor, Span } from "./editor.ts"
import { visibleEnd } from "./escape.ts"

/** Each cell with its padding. */
export const cellSpans = (row: string, line: number): ReadonlyArray<Span> => {
  let start = /^[\s>]*\|?/.exec(row)?.[0].length ?? 0
  const spans: Array<Span> = []
  for (const { 0: found, index } of row.matchAll(/\\[\\|]|\|/g)) {
    if (found !== "|" || index < start) continue
    spans.push({ line, start, end: index })
    start = index + 1
  }
  return row.slice(start).trim() === "" ? spans : [...spans, { line, start, end: row.length }]
}

export const cellsOf = (row: string): ReadonlyArray<string> =>
  cellSpans(row, 0).map(({ start, end }) => row.slice(start, end))

/** What a cell shows, without its padding and the comments after it. */
export const shownIn = (cell = ""): string => cell.slice(0, visibleEnd(cell)).trim()

const marginsOf = (cell: string) => [/^\s*/.exec(cell)?.[0] ?? "", /\s*$/.exec(cell)?.[0] ?? ""] as const

const isPadded = (cell: string) => cell.trim() !== "" && /^ {2}| {2}$/.test(cell)

/** Some formatters count characters, and others the width on a screen. */
const measures = [widthOf, (text: string) => text.length]

/** `table` holds the header, the delimiter and some other rows. */
const padded = (value: string, old: string, column: number, table: ReadonlyArray<ReadonlyArray<string>>) => {
  const [header = [], delimiter = [], ...rows] = table
  const head = header[column] ?? ""
  const peers = [head, ...rows.flatMap((row) => row[column] ?? [])]
  const linesUp = (measure: typeof widthOf) =>
    rows.filter((row) => measure(row[column] ?? "") === measure(head)).length * 2 > rows.length ||
    (rows.length === 0 && measure(delimiter[column] ?? "") === measure(head))
  const measure = table.some((row) => row.some(isPadded)) ? measures.find(linesUp) : undefined
  const margins = marginsOf(old.trim() === "" ? (peers.find((cell) => cell.trim() !== "") ?? " x ") : old)
  const [left = "", right = ""] = margins.map((margin) => margin.replace(/^ +$/, " "))
  const bare = left + value + right
  const widthBy = measure ?? widthOf
  const width = isPadded(old) ? widthBy(old) : measure ? measure(head) : 0
  const room = Math.max(0, width - widthBy(bare))
  const padsLeft = [old, ...peers].some((cell) => /^ {2,}\S/.test(cell))
  const before = !padsLeft ? 0 : /:-+:/.test(delimiter[column] ?? "") ? Math.floor(room / 2) : room
  return " ".repeat(before) + bare + " ".repeat(room - before)
}

export interface TableLines {
  readonly header: number
  readonly last: number
}

/** How many lines show how a table is padded. */
export const sampledLines = 30

const sampleOf = (editor: LineEditor, { header, last }: TableLines, except?: number) =>
  Array.from({ length: Math.min(last - header + 1, sampledLines) }, (_, at) => header + at)
    .filter((line) => line !== except)
    .map((line) => cellsOf(editor.line(line)))

/** Changes the trimmed content of one cell. A short row first gets the cells that it lacks. */
export const changeCell = (
  editor: LineEditor,
  table: TableLines,
  { line, column }: { readonly line: number; readonly column: number },
  change: (content: string) => string
): void => {
  const row = editor.line(line)
  const missing = column + 1 - cellSpans(row, line).length
  if (missing > 0) editor.set(line, row.trimEnd().replace(/(?<![^\\]\|)$/, " |") + " |".repeat(missing))
  const span = cellSpans(editor.line(line), line)[column]
  const old = span ? editor.textAt(span) : ""
  const next = change(old.trim())
  if (span && next !== old.trim()) editor.replace(span, padded(next, old, column, sampleOf(editor, table, line)))
}

/** A change for `changeCell` that leaves the cell's comments alone. */
export const showing =
  (change: (shown: string) => string) =>
  (content: string): string =>
    (change(shownIn(content)) + content.slice(visibleEnd(content))).trim()

/** A row like the table's others. */
export const newRow = (editor: LineEditor, table: TableLines, values: ReadonlyArray<string>): string => {
  const sample = sampleOf(editor, table)
  const header = editor.line(table.header)
  const spans = cellSpans(header, table.header)
  const cells = values.map((value, column) => padded(value, "", column, sample))
  return header.slice(0, spans[0]?.start) + cells.join("|") + header.slice(spans.at(-1)?.end)
}
