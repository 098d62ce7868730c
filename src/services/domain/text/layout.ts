// The pieces that operations render their text from.
import { widthOf } from "./width.ts"

type Line = string | false | null | undefined

/** Joins lines and lists of lines, leaving out the absent ones. */
export const lines = (...parts: ReadonlyArray<Line | ReadonlyArray<Line>>) =>
  parts
    .flat()
    .filter((line) => typeof line === "string")
    .join("\n")

/** A wider cell pushes only its own row along, instead of every row. */
const widestColumn = 48

/** Aligned columns, in terminal cells. Columns that are empty throughout are dropped. */
export const table = (rows: ReadonlyArray<ReadonlyArray<string | number | null>>, indent = "  ") => {
  const cells = rows.map((row) => row.map((cell) => String(cell ?? "").replace(/(?<!\s)\s*[\n\t]\s*/g, " ")))
  const widths: Array<number> = []
  for (const row of cells) {
    for (const [at, width] of row.map(widthOf).entries()) {
      widths[at] = Math.max(widths[at] ?? 0, width > widestColumn ? 1 : width)
    }
  }
  const pad = (cell: string, at: number) =>
    widths[at] ? cell + " ".repeat(Math.max(0, widths[at] - widthOf(cell)) + 2) : ""
  return cells.map((row) => (indent + row.map(pad).join("")).trimEnd())
}

/** Label and value pairs, without the pairs that have no value. */
export const details = (pairs: Readonly<Record<string, string | number | null | undefined | false>>) =>
  table(Object.entries(pairs).flatMap(([label, value]) => (value || value === 0 ? [[label, value]] : [])))

export const section = (title: string, body: ReadonlyArray<string>) => (body.length === 0 ? [] : ["", title, ...body])

export const next = (command: string) => `\nNext: ${command}`

export const numbered = (texts: ReadonlyArray<string>) => table(texts.map((text, at) => [`${at + 1}. ${text}`]))
